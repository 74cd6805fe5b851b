package team

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team/internal/authorship"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore/workspace"
)

// Vouching is what [Vouch] did with one commit.
type Vouching struct {
	ID, Subject string
	// Lines got the vouched owner, and Observed ones keep theirs.
	Lines, Observed int
	// Skipped says why there is no vouch for it, or is "".
	Skipped string
}

// Vouch signs, with the clone's key, that an owner from [ParseOwner] wrote the lines of a range
// that nothing observed. It queues the vouch in the outbox, and changes no commit and no record.
func Vouch(ctx context.Context, outbox share.Outbox, revs []string, owner record.Owner, now time.Time) ([]Vouching, error) {
	w := outbox.Workspace
	signer, keys, err := trustedSigner(ctx, w, now)
	if err != nil {
		return nil, err
	}
	verifier, err := sign.NewVerifier(keys...)
	if err != nil {
		return nil, err
	}
	envelopes, _, err := share.Signatures(ctx, w, nil)
	if err != nil {
		return nil, err
	}
	signed := checkEnvelopes(envelopes, verifier, now)
	repo := attribution.Open(w)
	defer repo.Close()
	var done []Vouching
	var records []record.Record
	err = repo.Walk(ctx, revs, func(commit attribution.Commit) error {
		if len(commit.Missing) > 0 {
			return fmt.Errorf("%w: %s", commit.Missing[0], wholeHistoryHint)
		}
		vouching := planVouch(commit, owner, signed.signerOf(commit.ID, commit.Note) != "")
		done = append(done, vouching)
		if vouching.Skipped != "" {
			return nil
		}
		declared, err := repo.Declare(ctx, commit.ID, owner)
		records = append(records, declared)
		return err
	})
	if err != nil {
		return nil, err
	}
	email, _ := w.Git().Line(ctx, "config", "user.email") // The name is only a claim, and may be missing.
	statement := authorship.Vouch{As: strings.TrimSuffix(string(owner.Kind)+":"+owner.Agent, ":"), Model: owner.Model, By: email, Time: now.UTC()}
	for some := range slices.Chunk(records, commitsPerVouch) {
		if err := queueVouch(ctx, outbox, signer, statement, some); err != nil {
			return nil, err
		}
	}
	return done, showVouches(ctx, w, now)
}

// commitsPerVouch keeps an envelope far below the size that others read.
const commitsPerVouch = 500

func planVouch(commit attribution.Commit, owner record.Owner, signed bool) Vouching {
	vouching := Vouching{ID: commit.ID, Subject: commit.Subject}
	own, err := record.Parse(commit.Note)
	hasRecord := err == nil
	seen := commit.Record
	if hasRecord {
		seen = own // The other may hold an earlier vouch.
	}
	observed := hasRecord || commit.Basis == attribution.Derived
	for _, file := range seen.Files {
		for _, span := range file.Added {
			if observed && span.Kind != record.Unknown {
				vouching.Observed += span.Len()
			} else {
				vouching.Lines += span.Len()
			}
		}
	}
	mayHideLines := slices.ContainsFunc(seen.LeftOut, func(left record.LeftOut) bool { return left.Reason == record.Generated })
	acceptsRecord := owner.Kind == record.Unknown && !signed
	switch {
	case mayHideLines:
	case vouching.Lines+vouching.Observed == 0:
		vouching.Skipped = "it adds no line"
	case hasRecord && vouching.Lines == 0 && !acceptsRecord:
		vouching.Skipped = "it has a record, which a vouch cannot overrule"
	}
	return vouching
}

func queueVouch(ctx context.Context, outbox share.Outbox, signer *sign.Signer, vouch authorship.Vouch, records []record.Record) error {
	vouch.Records = map[string]string{}
	var encoded [][]byte
	for _, r := range records {
		data, err := r.Encode()
		if err != nil {
			return err
		}
		vouch.Records[r.Commit] = authorship.Digest(data)
		encoded = append(encoded, data)
	}
	statement, err := vouch.Encode()
	if err != nil {
		return err
	}
	envelope, err := signer.Sign(ctx, statement)
	if err != nil {
		return err
	}
	return outbox.AddVouch(ctx, envelope, encoded)
}

// trustedSigner returns the clone's key and the team's. Where the repository lists no signers, the clone's is the only one.
func trustedSigner(ctx context.Context, w workspace.Workspace, now time.Time) (*sign.Signer, []sign.Key, error) {
	signer, err := cloneSigner(w)
	if err != nil {
		return nil, nil, err
	}
	if signer == nil {
		return nil, nil, errors.New("this clone has no signing key: run trace signer")
	}
	rules, err := CurrentRules(ctx, w)
	if err != nil {
		return nil, nil, err
	}
	if len(rules.Signers) == 0 {
		return signer, []sign.Key{signer.Key()}, nil
	}
	if !rules.trust(signer, now) {
		return nil, nil, fmt.Errorf("your key is not a valid one of %s on %s, so the gate would refuse your vouch: run trace signer", SignersFile, rules.Branch)
	}
	return signer, rules.Signers, nil
}

// cloneSigner gives nil for a clone with no key.
func cloneSigner(w workspace.Workspace) (*sign.Signer, error) {
	clone, err := w.Clone()
	if err != nil || clone.SignKey == "" {
		return nil, err
	}
	return sign.LoadSigner(clone.SignKey, w.Env)
}
