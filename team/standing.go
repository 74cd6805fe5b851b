package team

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/workspace"
)

// Rules say who signs for the team today.
type Rules struct {
	// Branch is where they were read, such as origin/main, and Commit its tip. Without signers both are "".
	Branch, Commit string
	Signers        []sign.Key
}

// CurrentRules reads the remote's default branch, or HEAD while that lists no signer.
func CurrentRules(ctx context.Context, w workspace.Workspace) (Rules, error) {
	remote, err := share.Remote(ctx, w)
	if err != nil {
		return Rules{}, err
	}
	prefix := "refs/remotes/" + remote + "/"
	// Git sorts them, so HEAD comes before the usual names.
	listed, err := w.Git().Line(ctx, "for-each-ref", "--count=1", "--format=%(objectname) %(symref) %(refname)", prefix+"HEAD", prefix+"main", prefix+"master")
	if err != nil {
		return Rules{}, err
	}
	if fields := strings.Fields(listed); len(fields) > 1 {
		signers, err := SignersAt(ctx, w, fields[0])
		if err != nil || len(signers) > 0 {
			return Rules{Branch: strings.TrimPrefix(fields[1], "refs/remotes/"), Commit: fields[0], Signers: signers}, err
		}
	}
	head, _ := w.Git().Line(ctx, "rev-parse", "--verify", "--quiet", "HEAD") // There may be no commit yet.
	signers, err := SignersAt(ctx, w, head)
	if len(signers) == 0 {
		return Rules{}, err
	}
	return Rules{Branch: "HEAD", Commit: head, Signers: signers}, nil
}

func (r Rules) trust(signer *sign.Signer, now time.Time) bool {
	return slices.ContainsFunc(r.Signers, func(key sign.Key) bool { return key.ID() == signer.KeyID() && key.ValidAt(now) })
}

// Names lists the signers whose keys are valid.
func (r Rules) Names(now time.Time) (names []string) {
	for _, key := range r.Signers {
		name := nameOf(sign.Verified{Principals: key.Principals, KeyID: key.ID()})
		if key.ValidAt(now) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Standing says why every push of this clone will fail the gate. A repository that lists no signers has no gate.
func Standing(ctx context.Context, w workspace.Workspace, now time.Time) []Finding {
	rules, err := CurrentRules(ctx, w)
	if err != nil {
		return []Finding{failure("land a correction", "%v", err)}
	}
	return rules.standing(ctx, w, now)
}

func (r Rules) standing(ctx context.Context, w workspace.Workspace, now time.Time) (findings []Finding) {
	if len(r.Signers) == 0 {
		return nil
	}
	switch signer, err := cloneSigner(w); {
	case err != nil:
		findings = append(findings, failure("make it available, or choose another with trace signer KEY_FILE", "this clone's key does not load"))
	case signer == nil:
		findings = append(findings, failure("run trace signer", "this clone signs nothing, and %s lists the team's signers", r.Branch))
	case !r.trust(signer, now):
		findings = append(findings, failure("trace signer shows the line, and who must land it", "your key is not a valid one of %s on %s", SignersFile, r.Branch))
	}
	if w.Config.Share == config.ShareNothing {
		findings = append(findings, failure("run trace init --share attribution", "this repository shares no records"))
	}
	policy, err := PolicyAt(ctx, w, r.Commit)
	if err != nil {
		return append(findings, failure("land a correction", "%v", err))
	}
	if policy.RequireEvidence && !share.Consents(w) {
		findings = append(findings, failure("run trace init --share conversation, or --share evidence", "the policy requires evidence, and this clone shares none"))
	}
	return findings
}

// Forecast says what the gate will hold against a push, once its records are signed. Commits come parents first.
func Forecast(ctx context.Context, w workspace.Workspace, commits []string, now time.Time) ([]string, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	rules, err := CurrentRules(ctx, w)
	if err != nil || len(rules.Signers) == 0 {
		return nil, err
	}
	var problems []string
	for _, finding := range rules.standing(ctx, w, now) {
		problems = append(problems, finding.String())
	}
	if len(problems) > 0 || rules.Branch == "HEAD" {
		return problems, nil
	}
	policy, err := PolicyAt(ctx, w, rules.Commit)
	if err != nil {
		return nil, err
	}
	verifier, err := NewVerifier(rules.Signers...)
	if err != nil {
		return nil, err
	}
	result, err := verifier.Verify(ctx, w, Range{Base: rules.Commit, Tip: commits[len(commits)-1]}, policy, now)
	for _, verdict := range result.Commits {
		// The records of a teammate's commits on the branch may just not have been fetched.
		if len(verdict.Problems) > 0 && slices.Contains(commits, verdict.ID) {
			problems = append(problems, fmt.Sprintf("commit %.12s: %s", verdict.ID, verdict.Problems[0]))
		}
	}
	return problems, err
}
