package share

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/workspace"
)

// What people state has a ref of its own, since earlier releases refuse any new folder in the records ref.
const (
	statementsRef = "refs/trace/statements"
	statedRef     = "refs/trace/stated" // what was stated in this clone
)

// Folders of the statements ref. Totals are named by the digest of their session's id, and the rest by their own.
const (
	vouchesDir   = "vouches"
	vouchedDir   = "vouched"
	totalsDir    = "totals"
	forgottenDir = "forgotten"
)

var statementLimits = map[string]int64{vouchesDir: maxEnvelope, vouchedDir: record.MaxSize, totalsDir: maxEnvelope, forgottenDir: maxEnvelope}

// everyStatementsRef matches what was stated here, fetched from anywhere, or pushed to this repository.
var everyStatementsRef = []string{statedRef, statementsRef, mirrorPrefix + "*/statements"}

func named(dir string, key []byte) string {
	return dir + "/" + fannedOut(fmt.Sprintf("%x", sha256.Sum256(key)))
}

// readStatements returns the files of some folders in the refs that match the patterns.
// It passes over all else, which a later release may have written.
func readStatements(ctx context.Context, w workspace.Workspace, patterns []string, dirs ...string) (Files, error) {
	refs, err := listRefs(ctx, w.Git(), patterns...)
	if err != nil {
		return nil, err
	}
	repo := attribution.Open(w)
	defer repo.Close()
	found := Files{}
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		list, _ := listFiles(ctx, w.Git(), refs[ref], dirs...) // A ref that is no commit states nothing.
		for _, file := range list {
			dir, name, _ := strings.Cut(file.path, "/")
			if !file.regular || !isFannedOut(name) || file.size > statementLimits[dir] {
				continue
			}
			content, err := repo.Content(ctx, refs[ref], file.path)
			if err == nil && (dir == totalsDir || named(dir, content) == file.path) {
				found[file.path] = content
			}
		}
	}
	return found, ctx.Err()
}

// deleteForgotten deletes from the remote the sets of the notices that wait.
func (o Outbox) deleteForgotten(ctx context.Context) error {
	stated, err := o.read(o.list(forgottenDir + "/*/*"))
	for _, notice := range noticesIn(stated) {
		if err == nil {
			err = o.push(ctx, o.Remote, "--force", ":"+evidencePrefix+escape(notice.Session))
		}
	}
	return err
}

func (o Outbox) sendStatements(ctx context.Context) (int, error) {
	count := o.WaitingStatements()
	var names []string
	for dir := range statementLimits {
		names = append(names, o.list(dir+"/*/*")...)
	}
	stated, err := o.read(names)
	if err != nil || len(names) == 0 {
		return 0, err
	}
	for _, address := range addresses(ctx, o.git(), o.Remote) {
		err = errors.Join(err, o.appendTo(ctx, address, statementsRef, stated))
	}
	if err != nil {
		return 0, err
	}
	return count, o.remove(names...)
}

// WaitingStatements counts the vouches, totals and notices of forgetting that are not sent yet.
func (o Outbox) WaitingStatements() int {
	return len(o.list(vouchesDir+"/*/*")) + len(o.list(totalsDir+"/*/*")) + len(o.list(forgottenDir+"/*/*"))
}

// AddVouch keeps a vouch with the records that it names, and queues both.
func (o Outbox) AddVouch(ctx context.Context, envelope []byte, records [][]byte) error {
	stated := Files{named(vouchesDir, envelope): envelope}
	for _, data := range records {
		stated[named(vouchedDir, data)] = data
	}
	return errors.Join(addLocally(ctx, o.Workspace.Git(), statedRef, stated), o.Add(stated))
}

// Vouches returns the envelope of every vouch, unverified, and the records that they may name, by "sha256:" and their digest.
func Vouches(ctx context.Context, w workspace.Workspace) (envelopes [][]byte, records map[string][]byte, err error) {
	stated, err := readStatements(ctx, w, everyStatementsRef, vouchesDir, vouchedDir)
	records = map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(stated)) {
		if digest, ok := strings.CutPrefix(name, vouchedDir+"/"); ok {
			records["sha256:"+strings.Replace(digest, "/", "", 1)] = stated[name]
		} else {
			envelopes = append(envelopes, stated[name])
		}
	}
	return envelopes, records, err
}

// forwardVouches queues a fork's vouches. What a fork says to forget stays there.
func (o Outbox) forwardVouches(ctx context.Context, fork string) error {
	stated, err := readStatements(ctx, o.Workspace, []string{mirror(fork, statementsRef)}, vouchesDir, vouchedDir)
	if err != nil {
		return err
	}
	there, err := readStatements(ctx, o.Workspace, []string{mirror(o.Remote, statementsRef)}, vouchesDir, vouchedDir)
	maps.DeleteFunc(stated, func(name string, _ []byte) bool { return there[name] != nil })
	return errors.Join(err, o.Add(stated))
}
