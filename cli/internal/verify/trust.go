package verify

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/cli/internal/authorship"
	"github.com/trace/trace/cli/internal/share"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/tracecore/git"
)

// Files that are read from the base of the range.
const (
	PolicyFile  = ".chainloop/policy.yml"
	SignersFile = ".chainloop/allowed_signers"
)

// ErrNoSigners means that no key was given, and the base of the range lists none.
var ErrNoSigners = errors.New("no key is trusted: give --key, or commit " + SignersFile + " to the base of the range")

// readRules reads the policy, and the signers unless the caller has given keys.
func readRules(ctx context.Context, runner git.Runner, base string, keys []sign.Key) (policy, *sign.Verifier, error) {
	read := func(path string) ([]byte, error) {
		if base == "" {
			return nil, nil
		}
		// Only a file that the tree does not list is absent; a partial clone may just lack its content.
		listed, err := runner.Line(ctx, "ls-tree", "--full-tree", base, "--", path)
		if err != nil || listed == "" {
			return nil, err
		}
		if !strings.HasPrefix(listed, "100") {
			return nil, errors.New("it is not a regular file")
		}
		data, err := runner.Output(ctx, "cat-file", "blob", base+":"+path)
		if err != nil && ctx.Err() == nil {
			err = errors.New("its content is missing from this clone: " + wholeHistoryHint)
		}
		return data, err
	}
	data, err := read(PolicyFile)
	if err == nil && data == nil {
		data, err = read(strings.TrimSuffix(PolicyFile, "yml") + "yaml")
	}
	var rules policy
	if err == nil {
		rules, err = parsePolicy(data)
	}
	if err != nil {
		return rules, nil, fmt.Errorf("%s at %.12s: %w", PolicyFile, base, err)
	}
	if keys == nil {
		data, err = read(SignersFile)
		if err == nil && data != nil {
			keys, err = sign.ParseAllowedSigners(data)
		}
		if err != nil {
			return rules, nil, fmt.Errorf("%s at %.12s: %w", SignersFile, base, err)
		}
	}
	if len(keys) == 0 {
		return rules, nil, ErrNoSigners
	}
	verifier, err := sign.NewVerifier(keys...)
	return rules, verifier, err
}

// vouchers is what the envelopes say of commits.
type vouchers struct {
	// signers holds, by commit and then by the digest of a record, who signed it with a trusted key.
	signers map[string]map[string]string
	// rejected holds why the envelope that names a commit does not count.
	rejected map[string]error
}

func checkEnvelopes(envelopes share.Parcel, verifier *sign.Verifier, now time.Time) vouchers {
	v := vouchers{signers: map[string]map[string]string{}, rejected: map[string]error{}}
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
func (v vouchers) signerOf(commit string, note []byte) string {
	return v.signers[commit][authorship.Digest(note)]
}

// signedRecords returns the records that lines may be derived from.
func (v vouchers) signedRecords(ctx context.Context, repo *attribution.Repository) (records [][]byte) {
	for _, commit := range slices.Sorted(maps.Keys(v.signers)) {
		note, _ := repo.Note(ctx, commit)
		if parsed, err := record.Parse(note); err == nil && parsed.Commit == commit && v.signerOf(commit, note) != "" {
			records = append(records, note)
		}
	}
	return records
}

// withoutUnknown gives every line of the records an owner, since someone vouched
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
