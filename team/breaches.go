package team

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team/share"
)

// breaches lists what a commit with trusted owners does against the policy, and what is wrong with its evidence.
func (g *gate) breaches(ctx context.Context, commit attribution.Commit) (problems []string) {
	add := func(format string, args ...any) {
		if text := fmt.Sprintf(format, args...); !slices.Contains(problems, text) {
			problems = append(problems, text)
		}
	}
	for _, file := range commit.Record.Files {
		for _, span := range slices.Concat(file.Added, file.Removed) {
			if span.Kind == record.AI && !allows(g.policy.Agents, span.Agent) {
				add("the policy does not allow the agent %q", span.Agent)
			}
			if span.Kind == record.AI && !allows(g.policy.Models, span.Model) {
				add("the policy does not allow the model %q", span.Model)
			}
		}
		if line, err := g.firstBarredLine(ctx, commit.ID, file); err != nil {
			add("%v", err)
		} else if line > 0 {
			add("the policy bars AI lines from %s, and line %d is one", file.Path, line)
		}
	}
	for _, left := range commit.Record.LeftOut {
		if g.hides(left) && g.policy.bars(left.Path) {
			add("the policy bars AI lines from %s, whose owners cannot be told: it is %s", left.Path, left.Reason)
		}
	}
	for _, session := range commit.Record.Sessions() {
		if _, checked := g.evidenceChecked[session]; !checked {
			g.evidenceChecked[session] = g.checkEvidence(ctx, session)
		}
		problems = append(problems, g.evidenceChecked[session]...)
	}
	return problems
}

// firstBarredLine finds an AI line that the commit writes into a barred file, or moves there from one that is not barred.
func (g *gate) firstBarredLine(ctx context.Context, commit string, file record.File) (int, error) {
	if !g.policy.bars(file.Path) {
		return 0, nil
	}
	if i := slices.IndexFunc(file.Added, func(span record.Span) bool { return span.Kind == record.AI }); i >= 0 {
		return file.Added[i].Start, nil
	}
	moved := slices.DeleteFunc(slices.Clone(file.Kept), func(kept record.Kept) bool { return g.policy.bars(kept.Source.Path) })
	if len(moved) == 0 {
		return 0, nil
	}
	blame, err := g.trusted.Blame(ctx, commit, file.Path)
	for _, r := range blame.Ranges {
		for _, kept := range moved {
			if r.Kind == record.AI && r.Start <= kept.End && kept.Start <= r.End {
				return max(r.Start, kept.Start), nil
			}
		}
	}
	if err == nil && len(blame.Missing) > 0 {
		err = errors.New(missingObjects(blame.Missing)[0])
	}
	return 0, err
}

// checkEvidence checks each copy of a session's set that this clone holds. A
// set may be absent or unsigned unless the policy requires evidence; it may never be wrong.
func (g *gate) checkEvidence(ctx context.Context, session string) (problems []string) {
	signed := false
	check := func(where string, set *evidence.Set, err error) {
		if err == nil && set.Document.Session.ID != session {
			err = fmt.Errorf("it is the evidence of session %q", set.Document.Session.ID)
		}
		if err == nil {
			_, err = g.verifier.VerifySet(set, g.now)
		}
		signed = signed || err == nil
		if err != nil && !errors.Is(err, sign.ErrUnsigned) {
			problems = append(problems, fmt.Sprintf("the %s evidence of session %s: %v", where, session, err))
		}
	}
	dir := os.DirFS(g.workspace.EvidenceDir(session))
	if _, err := fs.Stat(dir, evidence.StatementFile); err == nil {
		set, err := evidence.Open(dir)
		check("stored", set, err)
	}
	if commit := g.sharedSets[session]; commit != "" {
		set, err := share.OpenSet(ctx, g.notes, commit)
		check("shared", set, err)
	}
	if g.policy.RequireEvidence && !signed && len(problems) == 0 {
		problems = append(problems, fmt.Sprintf("the policy requires signed evidence, and there is none of session %s: its author can run trace init --share evidence, then %s", session, resendHint))
	}
	return problems
}
