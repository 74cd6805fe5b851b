// Package team decides what a team accepts of its members' work.
//
// Build a [Verifier] from the keys that you trust, state a [Policy], and call
// [Verifier.Verify]. [SignersAt] and [PolicyAt] read both from the base of the
// range. [Vouch] answers for commits that have no record, and [PlanForget]
// takes a session back. Package share brings the team's records into the clone.
package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/tracecore/workspace"
)

// Status is the verdict on one commit.
type Status string

// The verdicts. All but Failed pass.
const (
	Signed  Status = "signed"
	Derived Status = "derived" // it has no record, and all its lines are in signed ones
	Vouched Status = "vouched" // a signer answers for lines that no signed record holds
	Exempt  Status = "exempt"  // the policy exempts its author in the files that no signed record holds
	NoLines Status = "no-lines"
	Failed  Status = "failed"
)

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
	ID      string `json:"commit"`
	Subject string `json:"subject"`
	Status  Status `json:"status"`
	Signer  string `json:"signer,omitempty"`
	// VouchedBy lists the signers on whose word some of its lines rest.
	VouchedBy []string `json:"vouched_by,omitempty"`
	// Problems are the findings that fail it, as text.
	Problems []string  `json:"problems,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
}

// ErrNoSigners means that no key was given, and the base of the range lists none.
var ErrNoSigners = errors.New("no key is trusted: give --key, or run trace signer and land " + SignersFile + " at the base of the range")

// Verifier checks commits against trusted keys.
type Verifier struct{ keys *sign.Verifier }

// NewVerifier trusts the keys. None gives [ErrNoSigners].
func NewVerifier(keys ...sign.Key) (*Verifier, error) {
	if len(keys) == 0 {
		return nil, ErrNoSigners
	}
	verifier, err := sign.NewVerifier(keys...)
	if err != nil {
		return nil, err
	}
	return &Verifier{verifier}, nil
}

// Range is the commits after Base, up to Tip. With "" for Base, it is the whole history.
type Range struct{ Base, Tip string }

func (r Range) revs() []string {
	if r.Base == "" {
		return []string{r.Tip}
	}
	return []string{r.Tip, "^" + r.Base}
}

// resolved names both ends by their ids, so that all steps see the same commits.
func (r Range) resolved(ctx context.Context, w workspace.Workspace) (Range, error) {
	resolve := func(rev string) (string, error) {
		id, err := offline(w).Line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", rev+"^{commit}")
		if err != nil {
			return "", cmp.Or[error](ctx.Err(), attribution.RangeError{Revs: r.revs(), Cause: fmt.Sprintf("%q names no commit", rev)})
		}
		return id, nil
	}
	tip, err := resolve(r.Tip)
	if err != nil || r.Base == "" {
		return Range{Tip: tip}, err
	}
	base, err := resolve(r.Base)
	return Range{Base: base, Tip: tip}, err
}

// Verify checks every commit of a range. It contacts no remote, and writes nothing. Keys must be
// valid now, since a commit's own time can be forged. A commit that fails is in the result, and no error.
func (v *Verifier) Verify(ctx context.Context, w workspace.Workspace, r Range, policy Policy, now time.Time) (Result, error) {
	if err := policy.validate(); err != nil {
		return Result{}, fmt.Errorf("the policy: %w", err)
	}
	r, err := r.resolved(ctx, w)
	if err != nil {
		return Result{}, err
	}
	g := &gate{
		workspace: w, now: now, policy: policy, verifier: v.keys, evidenceChecked: map[string]evidenceState{}, standIns: standIns{},
		notes: attribution.Open(w), trusted: attribution.Open(w), covered: attribution.Open(w), rebased: attribution.Open(w),
	}
	defer g.covered.Close()
	defer g.rebased.Close()
	defer g.notes.Close()
	defer g.trusted.Close()
	result := Result{Passed: true, Base: r.Base, Tip: r.Tip, Commits: []Commit{}}
	result.Warnings, err = g.load(ctx, r)
	if err != nil {
		return Result{}, err
	}
	promisors, _ := w.Git().Line(ctx, "config", "--get-regexp", `^remote\..*\.promisor$`)
	err = g.trusted.Walk(ctx, r.revs(), func(commit attribution.Commit) error {
		verdict := g.judge(ctx, commit)
		for _, object := range commit.Missing {
			verdict.add(failure(wholeHistoryHint, "%v", object)) // It could hide anything.
		}
		if len(verdict.Problems) > 0 {
			verdict.Status = Failed
			result.Passed = false
			if promisors != "" {
				verdict.add(failure(wholeHistoryHint, "this partial clone may lack its files"))
			}
		}
		for _, finding := range verdict.Findings {
			if finding.Level == Warning {
				result.Warnings = append(result.Warnings, fmt.Sprintf("commit %.12s: %s", commit.ID, finding))
			}
		}
		result.Commits = append(result.Commits, verdict)
		return ctx.Err()
	})
	if err != nil {
		return Result{}, err
	}
	if len(result.Commits) == 0 {
		result.Warnings = append(result.Warnings, "the range holds no commit: is it BASE..TIP?")
	}
	return result, nil
}
