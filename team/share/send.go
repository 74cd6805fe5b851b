package share

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/tracecore/files"
)

// maxSetSize is the size of the largest evidence set that is shared.
const maxSetSize = 25 << 20

// Sent is what reached the remote.
type Sent struct {
	Records  int
	Sets     int
	Warnings []string
}

// Send empties the outbox into the remote. What does not arrive stays for the
// next call. Evidence goes only with consent, which is asked for again here.
func (o Outbox) Send(ctx context.Context) (sent Sent, err error) {
	unlock, err := files.Lock(ctx, o.dir()+".lock")
	if err != nil {
		return sent, err
	}
	defer unlock()
	sent.Records, err = o.sendRecords(ctx)
	if err != nil {
		return sent, err
	}
	if !Consents(o.Workspace) {
		return sent, o.remove(o.list(evidenceDir + "/*")...)
	}
	err = o.sendEvidence(ctx, &sent)
	return sent, err
}

func (o Outbox) sendRecords(ctx context.Context) (int, error) {
	records := o.list(recordsDir + "/*/*")
	names := slices.Concat(records, o.list(signaturesDir+"/*/*"))
	if len(names) == 0 {
		return 0, nil
	}
	shared := Files{}
	for _, name := range names {
		content, err := os.ReadFile(o.path(name))
		if err != nil {
			return 0, err
		}
		shared[name] = content
	}
	var err error
	for _, address := range addresses(ctx, o.git(), o.Remote) {
		err = errors.Join(err, o.appendRecords(ctx, address, shared))
	}
	if err != nil {
		return 0, err
	}
	return len(records), o.remove(names...)
}

// appendRecords adds to the ref only if it is where we saw it last, so of several
// people who push at once, one wins and the others build on that. Nor can our copy
// bring back a ref that was deleted, or reach a new repository behind the same name.
// It goes on for as long as someone makes progress.
func (o Outbox) appendRecords(ctx context.Context, address string, shared Files) error {
	const idleAttempts = 3
	runner := o.git()
	parent, _ := fetchedRecords(ctx, runner, address) // If the ref is still unusable, the fetch says so.
	for idle := 0; ; {
		commit, err := outgoingCommit(ctx, runner, parent, "chore: share Trace records", shared)
		if err != nil {
			return err
		}
		refused := push(ctx, runner, address, "--force-with-lease="+recordsRef+":"+parent, commit+":"+recordsRef)
		if refused == nil {
			_ = runner.Run(ctx, nil, nil, "update-ref", mirror(address, recordsRef), commit) // The next fetch does the same.
			return nil
		}
		err = o.fetchRecords(ctx, address, parent, refused)
		if errors.Is(err, ErrLongFetch) {
			return err
		}
		if err != nil {
			return cmp.Or(ctx.Err(), refused)
		}
		now, err := fetchedRecords(ctx, runner, address)
		if err != nil {
			return err
		}
		if now == parent {
			// The winner of a race may still hold the ref's lock.
			idle++
			if idle == idleAttempts || !lostRace(refused) {
				return refused
			}
			time.Sleep(rand.N(200 * time.Millisecond))
		}
		parent = now
	}
}

func lostRace(refused error) bool {
	return strings.Contains(refused.Error(), "lock") || strings.Contains(refused.Error(), "failed to update")
}

// sendEvidence replaces each session's ref with a commit of no parent: an
// earlier set may hold a secret that only a later turn revealed.
func (o Outbox) sendEvidence(ctx context.Context, sent *Sent) error {
	runner := o.git()
	for _, name := range o.list(evidenceDir + "/*") {
		id, _ := url.PathUnescape(path.Base(name))
		contents, err := shareable(os.DirFS(o.Workspace.EvidenceDir(id)))
		if err != nil {
			sent.Warnings = append(sent.Warnings, fmt.Sprintf("the evidence of session %s stays on this machine: %v", id, err))
		} else {
			ref := evidencePrefix + escape(id)
			commit, err := outgoingCommit(ctx, runner, "", "chore: share Trace evidence", contents)
			if err == nil {
				err = push(ctx, runner, o.Remote, "--force", commit+":"+ref)
			}
			if err != nil {
				return err
			}
			sent.Sets++
			_ = runner.Run(ctx, nil, nil, "update-ref", mirror(o.Remote, ref), commit) // The next fetch does the same.
		}
		if err := o.remove(name); err != nil {
			return err
		}
	}
	return nil
}

// shareable returns the files that a set's statement names, and no others.
func shareable(dir fs.FS) (map[string][]byte, error) {
	set, err := evidence.Open(dir)
	switch {
	case err != nil:
		return nil, err
	case !set.Redacted:
		return nil, errors.New("it was stored without redaction")
	case set.Size() > maxSetSize:
		return nil, fmt.Errorf("it is larger than %d MiB", maxSetSize>>20)
	}
	contents := map[string][]byte{}
	for _, name := range set.Files() {
		contents[name], err = fs.ReadFile(dir, name)
		if err != nil {
			return nil, err
		}
	}
	return contents, nil
}
