package team

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team/internal/authorship"
	"github.com/trace/trace/team/share"
)

// evidenceState is what a clone holds of one session's evidence.
type evidenceState struct {
	signed bool
	// faults says what is wrong with each copy that is.
	faults []string
	// forgotten is set by any notice, and forgottenBy only by one that a trusted key signed.
	forgotten   bool
	forgottenBy string
}

// checkSessions lets a set be absent or unsigned unless the policy requires evidence. It may never be wrong.
func (g *gate) checkSessions(ctx context.Context, commit string, changed []run) (findings []Finding) {
	seen := map[string]bool{}
	for _, r := range changed {
		id := r.owner.Session
		if r.owner.Kind != record.AI || seen[id] {
			continue
		}
		seen[id] = true
		state := g.evidenceOf(ctx, id)
		forget := "a signer can run trace forget " + id
		for _, fault := range state.faults {
			findings = append(findings, failure("its author can run "+resendHint(commit)+", or "+forget, "%s", fault))
		}
		switch {
		case !g.policy.RequireEvidence, state.signed, len(state.faults) > 0:
		case id == attribution.VouchedSession:
			findings = append(findings, failure("record the work with Trace, or "+rewriteHint, "the policy requires signed evidence, and vouched AI lines have none").at(r))
		case state.forgottenBy != "":
			findings = append(findings, warning("the policy requires evidence, and %s had that of session %s forgotten", state.forgottenBy, id))
		case state.forgotten:
			findings = append(findings, failure(forget, "the policy requires signed evidence, and session %s was forgotten without a trusted signature", id))
		default:
			remedy := "its author can run trace init --share conversation (or evidence), then " + resendHint(commit)
			findings = append(findings, failure(remedy, "the policy requires signed evidence, and there is none of session %s", id))
		}
	}
	return findings
}

// evidenceOf checks each copy of a session's set that this clone holds, once.
func (g *gate) evidenceOf(ctx context.Context, session string) evidenceState {
	state, checked := g.evidenceChecked[session]
	if checked {
		return state
	}
	check := func(where string, set *evidence.Set, err error) {
		if err == nil && set.Document.Session.ID != session {
			err = fmt.Errorf("it is the evidence of session %q", set.Document.Session.ID)
		}
		if err == nil {
			_, err = g.verifier.VerifySet(set, g.now)
		}
		state.signed = state.signed || err == nil
		if err != nil && !errors.Is(err, sign.ErrUnsigned) {
			state.faults = append(state.faults, fmt.Sprintf("the %s evidence of session %s: %v", where, session, err))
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
	if g.policy.RequireEvidence && !state.signed {
		state.forgotten, state.forgottenBy = g.whoForgot(ctx, session)
	}
	g.evidenceChecked[session] = state
	return state
}

func (g *gate) whoForgot(ctx context.Context, session string) (forgotten bool, signer string) {
	if g.notices == nil {
		g.notices, _ = share.Notices(ctx, g.workspace) // Without them, the evidence is just missing.
	}
	for _, notice := range g.notices {
		if notice.Session != session {
			continue
		}
		forgotten = true
		statement, name, err := signedBy(g.verifier, g.now)(notice.Envelope)
		if err != nil {
			continue
		}
		if named, err := authorship.ParseForget(statement); err == nil && named == session {
			return true, name
		}
	}
	return forgotten, ""
}
