package team

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/evidence/controlplane"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/team/internal/authorship"
	"github.com/trace/trace/team/share"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/workspace"
)

// Trail is where one session's text lies.
type Trail struct {
	Session string
	// Folders are those of the trace directory that exist.
	Folders []string
	// Shared is set if this clone has sent or fetched a set of it.
	Shared bool
	// Transcript is the agent's own file, and Checkouts are the other clones that the session worked in. Both are out of reach.
	Transcript string
	Checkouts  []string
}

// Forgetting is a plan to remove the text of sessions. The owners of their lines stay.
type Forgetting struct {
	Trails []Trail
	// Outbox is where the notices for the remote wait. Outside git, its Remote is "".
	Outbox share.Outbox
	// Announce also tells the remote of the sessions that it has no set of.
	Announce bool
}

// PlanForget finds what there is of sessions. It changes nothing.
func PlanForget(ctx context.Context, w workspace.Workspace, sessions []string) (Forgetting, error) {
	plan := Forgetting{Outbox: share.Outbox{Workspace: w}, Announce: w.Config.Share != config.ShareNothing}
	var sets map[string]string
	if w.InGit() {
		var err error
		plan.Outbox.Remote, err = share.Remote(ctx, w)
		if err == nil {
			sets, err = share.Sets(ctx, w)
		}
		if err != nil {
			return Forgetting{}, err
		}
	}
	for _, id := range sessions {
		state, _ := w.Session(id) // A teammate's session has none here.
		trail := Trail{Session: id, Shared: sets[id] != "", Transcript: state.Transcript, Checkouts: state.Checkouts}
		for _, folder := range []string{w.SessionPath(id), w.EvidenceDir(id), importedDir(w, id)} {
			if _, err := os.Lstat(folder); err == nil {
				trail.Folders = append(trail.Folders, folder)
			}
		}
		plan.Trails = append(plan.Trails, trail)
	}
	return plan, nil
}

// Tells reports whether the remote is to hear of a session.
func (f Forgetting) Tells(trail Trail) bool { return trail.Shared || f.Announce }

// Forgotten is what a [Forgetting] left undone in this clone.
type Forgotten struct {
	// Waiting lists the uncommitted files of which the journal still has copies. [Sweep] removes those later.
	Waiting []string
	// Unsigned says why the notices have no signature, if the clone has a key.
	Unsigned error
}

// Run removes all that it can from this clone, also after an error. [share.Outbox.Send] does the rest.
func (f Forgetting) Run(ctx context.Context, now time.Time) (Forgotten, error) {
	w := f.Outbox.Workspace
	var errs []error
	for _, trail := range f.Trails {
		id := trail.Session
		// The mark comes first, so that no hook brings back what goes next.
		errs = append(errs, w.Withhold(id, workspace.Forgotten))
		errs = append(errs, collect.Remove(ctx, w, id), os.RemoveAll(w.EvidenceDir(id)), os.RemoveAll(importedDir(w, id)), controlplane.Cancel(w, id))
	}
	errs = append(errs, dropCaches(w))
	var left Forgotten
	var err error
	left.Waiting, err = Sweep(ctx, w, now)
	errs = append(errs, err)
	if w.InGit() {
		var notices []share.Notice
		notices, left.Unsigned = f.notices(ctx)
		errs = append(errs, f.Outbox.Forget(ctx, notices))
	}
	return left, errors.Join(errs...)
}

// importedDir is where trace import keeps a session that it found in an agent's old transcripts.
func importedDir(w workspace.Workspace, id string) string {
	return w.Private("imported", "sessions", workspace.SafeName(id))
}

// dropCaches removes what is built from sessions, and is built again at need.
func dropCaches(w workspace.Workspace) error {
	return errors.Join(session.DropSummaries(w), os.RemoveAll(w.Private("cache")))
}

// notices are made even if the key fails: a leak does not wait for a passphrase.
func (f Forgetting) notices(ctx context.Context) (notices []share.Notice, unsigned error) {
	signer, unsigned := cloneSigner(f.Outbox.Workspace)
	for _, trail := range f.Trails {
		notice := share.Notice{Session: trail.Session, Private: !f.Tells(trail)}
		statement, err := authorship.EncodeForget(trail.Session)
		if err == nil && signer != nil && unsigned == nil {
			notice.Envelope, unsigned = signer.Sign(ctx, statement)
		}
		notices = append(notices, notice)
	}
	return notices, unsigned
}

// Expired lists the sessions whose last message is more than some days old. It leaves out those that have no text here.
func Expired(sessions []session.Summary, days int, now time.Time) (ids []string) {
	cutoff := now.AddDate(0, 0, -days)
	for _, s := range sessions {
		last := slices.MaxFunc([]time.Time{s.Session.StartedAt, s.Session.EndedAt}, time.Time.Compare)
		if s.Source != session.Totals && !last.IsZero() && last.Before(cutoff) {
			ids = append(ids, s.Session.ID)
		}
	}
	return ids
}

// Expire applies the clone's retention to its own sessions, given all that it holds, and returns those that it forgot.
func Expire(ctx context.Context, w workspace.Workspace, sessions []session.Summary, now time.Time) ([]string, error) {
	clone, err := w.Clone()
	if err != nil || clone.RetentionDays <= 0 {
		return nil, err
	}
	own := slices.DeleteFunc(slices.Clone(sessions), func(s session.Summary) bool { return s.Source == session.Shared })
	ids := Expired(own, clone.RetentionDays, now)
	if len(ids) == 0 {
		return nil, nil
	}
	plan, err := PlanForget(ctx, w, ids)
	if err != nil {
		return nil, err
	}
	plan.Announce = false // Nobody has asked to publish the id of a session that was never shared.
	left, err := plan.Run(ctx, now)
	if left.Unsigned != nil {
		err = errors.Join(err, fmt.Errorf("the notices of expiry are not signed: %w", left.Unsigned))
	}
	return ids, err
}

// Receive is [share.Receive], and then brings up to date what this clone builds from the fetched refs.
func Receive(ctx context.Context, w workspace.Workspace, remote string, now time.Time) (share.Received, error) {
	received, err := share.Receive(ctx, w, remote)
	if received.Dropped > 0 {
		err = errors.Join(err, dropCaches(w))
	}
	return received, errors.Join(err, showVouches(ctx, w, now))
}
