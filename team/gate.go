package team

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore/workspace"
)

// gate holds what the check of each commit needs.
type gate struct {
	workspace  workspace.Workspace
	now        time.Time
	policy     Policy
	verifier   *sign.Verifier
	signatures signatures
	// vouches count, by commit. For the commits of those that do not, refusedVouches says why.
	vouches        map[string]vouch
	refusedVouches map[string]error
	// notes reads the clone's records as they are, and trusted only the signed ones.
	notes, trusted *attribution.Repository
	// covered has the signed and the vouched records, with no unknown line. Ask trusted first: a line
	// that one record leaves unknown, as after a rebase before a sync, may be AI in another.
	covered *attribution.Repository
	// rebased is covered without the records that took over lines from a commit with none, so that its vouch shows through.
	rebased  *attribution.Repository
	standIns standIns
	// attributesChanged means that the range may itself mark files as generated, which hides their lines.
	attributesChanged bool
	sharedSets        map[string]string
	notices           []share.Notice
	evidenceChecked   map[string]evidenceState
}

// load reads the signatures and the vouches, and makes the gate trust only the records that they cover.
func (g *gate) load(ctx context.Context, r Range) (warnings []string, err error) {
	g.sharedSets, err = share.Sets(ctx, g.workspace)
	if err != nil {
		return nil, err
	}
	g.vouches, g.refusedVouches, err = readVouches(ctx, g.workspace, signedBy(g.verifier, g.now))
	if err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"rev-list", "-1", "--full-history"}, r.revs(), []string{"--", ":(glob)**/.gitattributes"})
	touched, err := offline(g.workspace).Line(ctx, args...)
	if err != nil {
		return nil, err
	}
	g.attributesChanged = touched != "" && r.Base != ""
	return g.trustSigned(ctx, r)
}

// judge first asks who answers for a commit's lines, and then what the policy says of them.
func (g *gate) judge(ctx context.Context, commit attribution.Commit) Commit {
	verdict := Commit{ID: commit.ID, Subject: commit.Subject}
	lines, err := g.addedLines(ctx, commit)
	if err != nil {
		verdict.add(failure("", "%v", err))
		return verdict
	}
	for _, r := range lines {
		if r.voucher != "" && !slices.Contains(verdict.VouchedBy, r.voucher) {
			verdict.VouchedBy = append(verdict.VouchedBy, r.voucher)
		}
	}
	note, err := g.notes.Note(ctx, commit.ID)
	switch {
	case g.signatures.signers[commit.ID] != nil || (err == nil && len(lines) > 0):
		g.judgeRecord(ctx, &verdict, note)
	case len(lines) == 0:
		verdict.Status = NoLines
	case !errors.Is(err, fs.ErrNotExist):
		verdict.add(failure("", "%v", err))
	default:
		g.judgeUnrecorded(&verdict, commit, lines)
	}
	if verdict.Status == Vouched {
		verdict.Signer = strings.Join(verdict.VouchedBy, ", ")
	}
	if len(verdict.Problems) == 0 {
		verdict.add(g.breaches(ctx, commit, lines)...)
	}
	return verdict
}

func (g *gate) judgeRecord(ctx context.Context, verdict *Commit, note []byte) {
	id := verdict.ID
	if note == nil {
		verdict.add(failure("run trace sync; if that does not bring it, its author can run "+resendHint(id), "a signature names its record, but the record is missing"))
		return
	}
	parsed, err := record.Parse(note)
	if err == nil {
		err = g.notes.Check(ctx, id, parsed)
	}
	verdict.Status = Signed
	verdict.Signer = g.signatures.signerOf(id, note)
	refetch := fmt.Sprintf("its author can run %s; then run git notes --ref trace remove %.12s and trace sync here", resendHint(id), id)
	accept := "; or a signer can accept the record with " + vouchHint("unknown", id)
	rejected := g.signatures.rejected[id]
	switch {
	case err != nil:
		verdict.add(failure(refetch, "%v", err))
	case verdict.Signer != "":
	case g.signatures.signers[id] != nil:
		verdict.add(failure(refetch, "its record was changed after it was signed"))
	case g.vouches[id].signer != "":
		verdict.Status = Vouched
	case errors.Is(rejected, sign.ErrUnknownKey):
		verdict.add(failure("trace signer shows its author the line that a signer must land in "+SignersFile+accept, "the statement for its record was refused: %v", rejected))
	case rejected != nil:
		verdict.add(failure("its author can run trace signer with a valid key, then "+resendHint(id)+accept, "the statement for its record was refused: %v", rejected))
	default:
		verdict.add(failure("its author can run trace signer, then "+resendHint(id)+accept, "its record is not signed"))
	}
}

func (g *gate) judgeUnrecorded(verdict *Commit, commit attribution.Commit, lines []run) {
	verdict.Status = Derived
	if len(verdict.VouchedBy) > 0 {
		verdict.Status = Vouched
	}
	var exempted []string
	for _, r := range lines {
		if r.given {
			continue
		}
		if !g.policy.exempts(commit.Author, commit.Email, r.path) {
			verdict.add(g.unanswered(commit, r))
			return
		}
		exempted = append(exempted, r.path)
	}
	if len(exempted) > 0 {
		verdict.Status = Exempt
		verdict.add(warning("it passes only by the exemption for its author, %s <%s>, in %s", commit.Author, commit.Email, strings.Join(slices.Compact(exempted), ", ")))
	}
}

// unanswered is the finding for lines that nobody has signed or vouched for.
func (g *gate) unanswered(commit attribution.Commit, lines run) Finding {
	remedy := "a signer can run " + vouchHint("human|unknown|ai:AGENT", commit.ID)
	if err := g.refusedVouches[commit.ID]; err != nil {
		remedy = fmt.Sprintf("its vouch was refused (%v), so %s", err, remedy)
	}
	if strings.Contains(commit.Author, "[bot]") {
		remedy += fmt.Sprintf(", or the policy can exempt %q in %s", commit.Author, lines.path)
	} else {
		remedy += "; if it was made with Trace, run trace sync (with --from for a fork), or its author can run " + resendHint(commit.ID)
	}
	return failure(remedy, "it has no record, and no signed record holds %s", lines).at(lines)
}
