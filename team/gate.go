package team

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore/workspace"
)

// Ways out, for messages.
const (
	wholeHistoryHint = "fetch the whole history, without --filter or --depth"
	resendHint       = "trace sync --resend RANGE"
)

// gate holds what the check of each commit needs.
type gate struct {
	workspace  workspace.Workspace
	now        time.Time
	policy     Policy
	verifier   *sign.Verifier
	signatures signatures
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

func (g *gate) judge(ctx context.Context, commit attribution.Commit) Commit {
	verdict := Commit{ID: commit.ID, Subject: commit.Subject}
	note, err := g.notes.Note(ctx, commit.ID)
	hasRecord := err == nil
	signed := g.signatures.signers[commit.ID] != nil
	added, unknown := g.addedLines(commit.Record)
	switch {
	case signed || (hasRecord && added > 0):
		verdict.Status = Signed
		verdict.Signer = g.signatures.signerOf(commit.ID, note)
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
	return left.Reason == record.Missing || (left.Reason == record.Generated && g.attributesChanged)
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
	case err != nil || g.signatures.signerOf(commit, note) != "":
		return err
	case g.signatures.signers[commit] != nil:
		return errors.New("its record was changed after it was signed")
	case g.signatures.rejected[commit] != nil:
		return fmt.Errorf("the statement for its record was refused: %w", g.signatures.rejected[commit])
	}
	return errors.New("its record is not signed: its author can run trace init --sign-key FILE, then " + resendHint)
}

// load reads the signatures, and makes the gate trust only the records that they cover.
func (g *gate) load(ctx context.Context, r Range) (warnings []string, err error) {
	g.sharedSets, err = share.Sets(ctx, g.workspace)
	if err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"rev-list", "-1", "--full-history"}, r.revs(), []string{"--", ":(glob)**/.gitattributes"})
	touched, err := offline(g.workspace).Line(ctx, args...)
	g.attributesChanged = touched != "" && r.Base != ""
	if err != nil {
		return nil, err
	}
	return g.trustSigned(ctx, r)
}

// missingObjects says what a clone lacks. That could hide anything, so each fails its commit.
func missingObjects(missing []attribution.MissingError) []string {
	var problems []string
	for _, object := range missing {
		problems = append(problems, object.Error()+": "+wholeHistoryHint)
	}
	return problems
}
