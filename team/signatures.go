package team

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team/internal/authorship"
	"github.com/trace/trace/team/share"
)

// signatures is what the envelopes say of commits.
type signatures struct {
	// signers holds, by commit and then by the digest of a record, who signed it with a trusted key.
	signers map[string]map[string]string
	// rejected holds why the envelope that names a commit does not count.
	rejected map[string]error
}

func checkEnvelopes(envelopes share.Files, verifier *sign.Verifier, now time.Time) signatures {
	v := signatures{signers: map[string]map[string]string{}, rejected: map[string]error{}}
	for _, name := range slices.Sorted(maps.Keys(envelopes)) {
		verified, err := verifier.Verify(envelopes[name], now)
		var records map[string]string
		if err == nil {
			records, err = authorship.Parse(verified.Statement)
		}
		if err != nil {
			claimed, _ := authorship.Claimed(envelopes[name])
			for commit := range claimed {
				v.rejected[commit] = err
			}
		}
		for commit, digest := range records {
			if v.signers[commit] == nil {
				v.signers[commit] = map[string]string{}
			}
			v.signers[commit][digest] = nameOf(verified)
		}
	}
	return v
}

// signerOf returns who signed exactly this note, or "".
func (v signatures) signerOf(commit string, note []byte) string {
	return v.signers[commit][authorship.Digest(note)]
}

// signedRecords returns the records that lines may be derived from.
func (v signatures) signedRecords(ctx context.Context, repo *attribution.Repository) (records [][]byte) {
	for _, commit := range slices.Sorted(maps.Keys(v.signers)) {
		note, _ := repo.Note(ctx, commit)
		if parsed, err := record.Parse(note); err == nil && parsed.Commit == commit && v.signerOf(commit, note) != "" {
			records = append(records, note)
		}
	}
	return records
}

// trustSigned makes the gate trust the signed records. It checks only the signatures
// of the range, unless a verdict may rest on the record of another commit.
func (g *gate) trustSigned(ctx context.Context, r Range) (warnings []string, err error) {
	listed, err := offline(g.workspace).Line(ctx, append(append([]string{"rev-list"}, r.revs()...), "--")...)
	if err != nil {
		return g.trustSignedOf(ctx, nil) // The walk names what is missing.
	}
	inRange := map[string]bool{}
	for commit := range strings.FieldsSeq(listed) {
		inRange[commit] = true
	}
	warnings, err = g.trustSignedOf(ctx, inRange)
	if err != nil {
		return nil, err
	}
	err = g.trusted.Walk(ctx, r.revs(), func(commit attribution.Commit) error {
		if g.needsOtherRecords(commit) {
			return errNeedsOtherRecords
		}
		return nil
	})
	if errors.Is(err, errNeedsOtherRecords) {
		return g.trustSignedOf(ctx, nil)
	}
	return warnings, err
}

var errNeedsOtherRecords = errors.New("the range's own records do not settle it")

// needsOtherRecords reports whether a commit has lines that its own signed record does not speak for.
func (g *gate) needsOtherRecords(commit attribution.Commit) bool {
	return hasUnknown(commit.Record) || slices.ContainsFunc(commit.Record.Files, func(file record.File) bool {
		derived := commit.Basis != attribution.Recorded && len(file.Added)+len(file.Removed) > 0
		movedIn := slices.ContainsFunc(file.Kept, func(kept record.Kept) bool { return kept.Source.Path != file.Path })
		return derived || movedIn
	})
}

// trustSignedOf checks the envelopes that name the wanted commits, or all for nil.
func (g *gate) trustSignedOf(ctx context.Context, wanted map[string]bool) (warnings []string, err error) {
	envelopes, refused, err := share.Signatures(ctx, g.workspace, wanted)
	if err != nil {
		return nil, err
	}
	for _, refusal := range refused {
		warnings = append(warnings, "refused "+refusal)
	}
	g.signatures = checkEnvelopes(envelopes, g.verifier, g.now)
	signed := g.signatures.signedRecords(ctx, g.notes)
	return warnings, errors.Join(g.trusted.Trust(signed), g.covered.Trust(g.standIns.cover(signed, g.vouches)), g.trustRebased(signed))
}
