package share

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/files"
)

// Sent is what reached the remote.
type Sent struct {
	Records int
	Sets    int
	// Statements are vouches, totals and notices of forgetting.
	Statements int
	Warnings   []string
}

// Send empties the outbox into the remote. What does not arrive stays for the
// next call. Evidence goes only with consent, which is asked for again here.
func (o Outbox) Send(ctx context.Context) (sent Sent, err error) {
	unlock, err := files.Lock(ctx, o.dir()+".lock")
	if err != nil {
		return sent, err
	}
	defer unlock()
	// A remote that refuses records may still delete a forgotten set.
	deleteErr := o.deleteForgotten(ctx)
	sent.Records, err = o.sendRecords(ctx)
	if err != nil {
		return sent, errors.Join(deleteErr, err)
	}
	if deleteErr == nil {
		sent.Statements, err = o.sendStatements(ctx)
	}
	if !Consents(o.Workspace) {
		return sent, errors.Join(deleteErr, err, o.remove(o.list(evidenceDir+"/*")...))
	}
	err = errors.Join(deleteErr, err, o.sendEvidence(ctx, &sent))
	return sent, err
}

func (o Outbox) sendRecords(ctx context.Context) (int, error) {
	records := o.list(recordsDir + "/*/*")
	names := slices.Concat(records, o.list(signaturesDir+"/*/*"))
	if len(names) == 0 {
		return 0, nil
	}
	shared, err := o.read(names)
	if err != nil {
		return 0, err
	}
	for _, address := range addresses(ctx, o.git(), o.Remote) {
		err = errors.Join(err, o.appendTo(ctx, address, recordsRef, shared))
	}
	if err != nil {
		return 0, err
	}
	return len(records), o.remove(names...)
}

// appendTo adds to the ref only if it is where we saw it last, so of several
// people who push at once, one wins and the others build on that. Nor can our copy
// bring back a ref that was deleted, or reach a new repository behind the same name.
// It goes on for as long as someone makes progress.
func (o Outbox) appendTo(ctx context.Context, address, ref string, shared Files) error {
	const idleAttempts = 3
	runner := o.git()
	parent, _ := fetched(ctx, runner, address, ref) // If the ref is still unusable, the fetch says so.
	for idle := 0; ; {
		refused, err := o.offer(ctx, address, ref, parent, shared)
		if err != nil || refused == nil {
			return err
		}
		err = o.fetchForAppend(ctx, address, ref, parent, refused)
		if errors.Is(err, ErrLongFetch) {
			return err
		}
		if err != nil {
			return cmp.Or(ctx.Err(), refused)
		}
		now, err := fetched(ctx, runner, address, ref)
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

// offer pushes the files of tip with the shared ones, provided that the ref is still at tip.
// Refused is the failure of the push, and err one in this clone.
func (o Outbox) offer(ctx context.Context, address, ref, tip string, shared Files) (refused, err error) {
	runner := o.git()
	draft, err := draftCommit(ctx, runner, tip, shared)
	if err != nil {
		return nil, err
	}
	at := o.place(ctx, tip, draft)
	for {
		commit, err := outgoingCommit(ctx, runner, draft, at)
		if err != nil {
			return nil, err
		}
		refused = o.push(ctx, address, "--force-with-lease="+ref+":"+tip, commit+":"+ref)
		if refused == nil {
			_ = runner.Run(ctx, nil, nil, "update-ref", mirror(address, ref), commit) // The next fetch does the same.
			return nil, nil
		}
		if at.message != foldedMessage || isStale(refused) || ctx.Err() != nil {
			return refused, nil
		}
		at = afterFailedFold(tip, refused)
	}
}

func lostRace(refused error) bool {
	// A server that "blocks" our refs has lost no race.
	return strings.Contains(refused.Error(), " lock") || strings.Contains(refused.Error(), ".lock") || strings.Contains(refused.Error(), "failed to update")
}
