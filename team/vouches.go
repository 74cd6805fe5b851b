package team

import (
	"context"
	"errors"
	"fmt"
	"regexp"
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

var agentName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,63}$`)

// ParseOwner reads human, unknown or ai:AGENT. Only the last takes a model, which may be "".
func ParseOwner(text, model string) (record.Owner, error) {
	kind, agent, named := strings.Cut(strings.ToLower(strings.TrimSpace(text)), ":")
	switch {
	case kind == string(record.AI) && agentName.MatchString(agent):
		return record.NewOwner(attribution.VouchedSession, agent, model, ""), nil
	case named || (kind != string(record.Human) && kind != string(record.Unknown)):
		return record.Owner{}, fmt.Errorf("%q is not an owner: write human, unknown or ai:AGENT, such as ai:claude-code", text)
	case model != "":
		return record.Owner{}, errors.New("only ai:AGENT takes a model")
	}
	return record.Owner{Kind: record.Kind(kind)}, nil
}

// vouch is the word that counts for one commit.
type vouch struct {
	owner  record.Owner
	signer string
	time   time.Time
	record []byte
}

// opener returns an envelope's statement, and the name of who signed it.
type opener func(envelope []byte) (statement []byte, signer string, err error)

func signedBy(verifier *sign.Verifier, now time.Time) opener {
	return func(envelope []byte) ([]byte, string, error) {
		verified, err := verifier.Verify(envelope, now)
		return verified.Statement, nameOf(verified), err
	}
}

func nameOf(verified sign.Verified) string {
	return append(slices.Clone(verified.Principals), verified.KeyID)[0]
}

// readVouches returns the latest good vouch of each commit, and why those of other commits were refused.
func readVouches(ctx context.Context, w workspace.Workspace, open opener) (good map[string]vouch, refused map[string]error, err error) {
	envelopes, records, err := share.Vouches(ctx, w)
	good = map[string]vouch{}
	refused = map[string]error{}
	for _, envelope := range envelopes {
		statement, signer, refusal := open(envelope)
		if refusal != nil {
			statement, _ = authorship.Payload(envelope) // It only says which commits to tell of the refusal.
		}
		stated, err := authorship.ParseVouch(statement)
		if err != nil {
			continue
		}
		owner, ownerErr := ParseOwner(stated.As, stated.Model)
		for commit, digest := range stated.Records {
			parsed, recordErr := record.Parse(records[digest])
			switch {
			case refusal != nil || ownerErr != nil:
				refused[commit] = errors.Join(refusal, ownerErr)
			case recordErr != nil || parsed.Commit != commit:
				refused[commit] = errors.New("its record is missing or damaged")
			case !stated.Time.Before(good[commit].time):
				good[commit] = vouch{owner: owner, signer: signer, time: stated.Time, record: records[digest]}
			}
		}
	}
	return good, refused, err
}
