package team

import (
	"context"
	"maps"
	"slices"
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
			v.signers[commit][digest] = append(slices.Clone(verified.Principals), verified.KeyID)[0]
		}
	}
	return v
}

// signerOf returns who vouched for exactly this note, or "".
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

// withoutUnknown gives every line of the records an owner, since someone signed
// for it. In a commit derived from the result, unknown means that no signed record holds the line.
func withoutUnknown(records [][]byte) (filled [][]byte) {
	for _, note := range records {
		parsed, err := record.Parse(note)
		if err != nil {
			continue
		}
		for _, file := range parsed.Files {
			for i, span := range file.Added {
				if span.Kind == record.Unknown {
					file.Added[i].Owner = record.Owner{Kind: record.Human}
				}
			}
		}
		if encoded, err := parsed.Encode(); err == nil {
			filled = append(filled, encoded)
		}
	}
	return filled
}
