// Package verify is the offline gate for a range of commits.
package verify

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/cli/internal/share"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/tracecore/workspace"
)

// Status is the verdict on one commit.
type Status string

// The verdicts. All but Failed pass.
const (
	Signed  Status = "signed"
	Derived Status = "derived" // it has no record, and all its lines are in signed ones
	NoLines Status = "no-lines"
	Failed  Status = "failed"
)

// Ways out, for messages.
const (
	wholeHistoryHint = "fetch the whole history, without --filter or --depth"
	resendHint       = "trace sync --resend RANGE"
)

// Request says what to verify.
type Request struct {
	Base string // the commit whose policy and signers count; "" for the whole history, with neither
	Tip  string
	Keys []sign.Key // replace the base's signers, unless nil
	Now  time.Time  // keys must be valid now, since a commit's own time can be forged
}

// Result is the verdict on a range.
type Result struct {
	Passed   bool     `json:"passed"`
	Base     string   `json:"base,omitempty"`
	Tip      string   `json:"tip"`
	Commits  []Commit `json:"commits"`
	Warnings []string `json:"warnings,omitempty"`
}

// Commit is the verdict on one commit.
type Commit struct {
	ID       string   `json:"commit"`
	Subject  string   `json:"subject"`
	Status   Status   `json:"status"`
	Signer   string   `json:"signer,omitempty"`
	Problems []string `json:"problems,omitempty"`
}

// gate holds what the check of each commit needs.
type gate struct {
	workspace workspace.Workspace
	now       time.Time
	policy    policy
	verifier  *sign.Verifier
	vouchers  vouchers
	// notes reads the clone's records as they are, and trusted only the signed ones.
	notes, trusted *attribution.Repository
	// covered has the signed records with no unknown line. The policy must not ask it: a line
	// that one record leaves unknown, as after a rebase before a sync, may be AI in another.
	covered *attribution.Repository
	// attributesChanged means that the range may itself mark files as generated, which hides their lines.
	attributesChanged bool
	sharedSets        map[string]string
	evidenceChecked   map[string][]string
}

// Range checks every commit from the base to the tip. It contacts no remote, and writes nothing.
func Range(ctx context.Context, w workspace.Workspace, request Request) (Result, error) {
	result := Result{Passed: true, Base: request.Base, Tip: request.Tip, Commits: []Commit{}}
	revs := []string{request.Tip}
	if request.Base != "" {
		revs = append(revs, "^"+request.Base)
	}
	g := &gate{workspace: w, now: request.Now, notes: attribution.Open(w), trusted: attribution.Open(w), covered: attribution.Open(w)}
	g.evidenceChecked = map[string][]string{}
	defer g.covered.Close()
	defer g.notes.Close()
	defer g.trusted.Close()
	var err error
	result.Warnings, err = g.prepare(ctx, request, revs)
	if err != nil {
		return Result{}, err
	}
	promisors, _ := w.Git().Line(ctx, "config", "--get-regexp", `^remote\..*\.promisor$`)
	warnings := 0
	err = g.trusted.Walk(ctx, revs, func(commit attribution.Commit) error {
		verdict := g.judge(ctx, commit)
		// The trusted records all parse, so a new warning means missing objects, which could hide anything.
		for _, warning := range g.trusted.Warnings()[warnings:] {
			verdict.Problems = append(verdict.Problems, warning+": "+wholeHistoryHint)
			warnings++
		}
		if len(verdict.Problems) > 0 {
			verdict.Status = Failed
			result.Passed = false
			if promisors != "" {
				verdict.Problems = append(verdict.Problems, "this partial clone may lack its files: "+wholeHistoryHint)
			}
		}
		result.Commits = append(result.Commits, verdict)
		return ctx.Err()
	})
	if err == nil && len(result.Commits) == 0 {
		result.Warnings = append(result.Warnings, "the range holds no commit: is it BASE..TIP?")
	}
	return result, err
}

func (g *gate) prepare(ctx context.Context, request Request, revs []string) (warnings []string, err error) {
	runner := g.workspace.Git().With("GIT_NO_REPLACE_OBJECTS=1", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	g.policy, g.verifier, err = readRules(ctx, runner, request.Base, request.Keys)
	if err != nil {
		return nil, err
	}
	envelopes, refused, err := share.Signatures(ctx, g.workspace)
	if err != nil {
		return nil, err
	}
	for _, refusal := range refused {
		warnings = append(warnings, "refused "+refusal)
	}
	g.vouchers = checkEnvelopes(envelopes, g.verifier, g.now)
	g.sharedSets, err = share.Sets(ctx, g.workspace)
	if err != nil {
		return nil, err
	}
	touched, err := runner.Line(ctx, slices.Concat([]string{"rev-list", "-1", "--full-history"}, revs, []string{"--", ":(glob)**/.gitattributes"})...)
	g.attributesChanged = touched != "" && request.Base != ""
	signed := g.vouchers.signedRecords(ctx, g.notes)
	return warnings, errors.Join(err, g.trusted.Trust(signed), g.covered.Trust(withoutUnknown(signed)))
}

func (g *gate) judge(ctx context.Context, commit attribution.Commit) Commit {
	verdict := Commit{ID: commit.ID, Subject: commit.Subject}
	note, err := g.notes.Note(ctx, commit.ID)
	vouched := g.vouchers.signers[commit.ID] != nil
	added, unknown := g.addedLines(commit.Record)
	switch {
	case vouched || (err == nil && added > 0):
		verdict.Status = Signed
		verdict.Signer = g.vouchers.signerOf(commit.ID, note)
		err = g.checkRecord(ctx, commit.ID, note)
	case added == 0:
		verdict.Status = NoLines
		err = nil
	case !errors.Is(err, fs.ErrNotExist):
	case unknown == "":
		verdict.Status = Derived
		err = nil
	default:
		verdict.Status = Derived
		err = g.checkCovered(ctx, commit.ID)
	}
	if err != nil {
		verdict.Problems = []string{err.Error()}
		return verdict
	}
	verdict.Problems = g.breaches(ctx, commit)
	return verdict
}

func (g *gate) checkCovered(ctx context.Context, id string) error {
	return g.covered.Walk(ctx, []string{id + "^!"}, func(commit attribution.Commit) error {
		if _, unknown := g.addedLines(commit.Record); unknown != "" {
			return fmt.Errorf("it has no record, and no signed record holds %s: run trace sync, with --from for a fork; its author may need %s", unknown, resendHint)
		}
		return nil
	})
}

// addedLines counts a hidden file as one line, and names the first place that has no owner.
func (g *gate) addedLines(r record.Record) (count int, firstUnknown string) {
	for _, file := range r.Files {
		for _, span := range file.Added {
			count += span.Len()
			if span.Kind == record.Unknown && firstUnknown == "" {
				firstUnknown = fmt.Sprintf("line %d of %s", span.Start, file.Path)
			}
		}
	}
	for _, left := range r.LeftOut {
		if g.hides(left) {
			count++
			if firstUnknown == "" {
				firstUnknown = fmt.Sprintf("%s, which is %s", left.Path, left.Reason)
			}
		}
	}
	return count, firstUnknown
}

func (g *gate) hides(left record.LeftOut) bool {
	return left.Reason == "missing" || (left.Reason == "generated" && g.attributesChanged)
}

func (g *gate) checkRecord(ctx context.Context, commit string, note []byte) error {
	if note == nil {
		return errors.New("a signature names its record, but the record is missing: run trace sync")
	}
	parsed, err := record.Parse(note)
	if err == nil {
		err = g.notes.Check(ctx, commit, parsed)
	}
	switch {
	case err != nil || g.vouchers.signerOf(commit, note) != "":
		return err
	case g.vouchers.signers[commit] != nil:
		return errors.New("its record was changed after it was signed")
	case g.vouchers.rejected[commit] != nil:
		return fmt.Errorf("the statement for its record was refused: %w", g.vouchers.rejected[commit])
	}
	return errors.New("its record is not signed: its author can run trace init --sign-key FILE, then " + resendHint)
}
