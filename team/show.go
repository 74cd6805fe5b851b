package team

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team/internal/authorship"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// showVouches makes blame and the other views show the vouches that today's signers made.
func showVouches(ctx context.Context, w workspace.Workspace, now time.Time) error {
	envelopes, _, err := share.Vouches(ctx, w)
	if err != nil || len(envelopes) == 0 {
		return err
	}
	rules, err := CurrentRules(ctx, w)
	if err != nil {
		return err
	}
	open := opener(unverified)
	if verifier, err := sign.NewVerifier(rules.Signers...); err == nil {
		open = signedBy(verifier, now)
	}
	good, _, err := readVouches(ctx, w, open)
	if err != nil || len(good) == 0 {
		return err
	}
	var shown []attribution.Vouch
	for commit, v := range good {
		lines, _ := record.Parse(v.record) // It parsed when the vouch was read.
		shown = append(shown, attribution.Vouch{Commit: commit, Time: lines.Time, Owner: v.owner, Signer: v.signer, Lines: v.record})
	}
	// The stamp spares each sync a commit that changes nothing. Fmt prints a map in the order of its keys.
	stampFile := w.Private("vouches-shown")
	stamp := func() string {
		tip, _ := w.Git().Line(ctx, "for-each-ref", record.NotesRef+"-"+string(attribution.Vouched))
		return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, tip, good)))
	}
	if last, _ := os.ReadFile(stampFile); string(last) == stamp() {
		return nil
	}
	if err := attribution.StoreVouches(ctx, w.Git(), shown); err != nil || !w.Config.Enabled() {
		return err
	}
	return files.WriteAtomic(stampFile, []byte(stamp()), files.PrivateFile)
}

// unverified serves a repository that lists no signers, as when its gate is given the keys.
func unverified(envelope []byte) (statement []byte, signer string, err error) {
	statement, err = authorship.Payload(envelope)
	stated, _ := authorship.ParseVouch(statement) // The caller passes over one that does not parse.
	return statement, fmt.Sprintf("%.100s (unverified)", stated.By), err
}
