package share

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

const noticeVersion = 1

// Notice tells every clone to drop a session's shared evidence.
type Notice struct {
	Version int    `json:"version"`
	Session string `json:"session"`
	// Envelope, which is unverified, holds the same as a signed statement. It is nil if the person had no key.
	Envelope json.RawMessage `json:"envelope,omitempty"`
	// Private keeps it in this clone.
	Private bool `json:"-"`
}

func noticesIn(stated Files) (notices []Notice) {
	for _, name := range slices.Sorted(maps.Keys(stated)) {
		var notice Notice
		readable := strings.HasPrefix(name, forgottenDir+"/") && json.Unmarshal(stated[name], &notice) == nil
		if readable && notice.Version == noticeVersion && notice.Session != "" {
			notices = append(notices, notice)
		}
	}
	return notices
}

// Notices returns every notice that was made here or fetched.
func Notices(ctx context.Context, w workspace.Workspace) ([]Notice, error) {
	stated, err := readStatements(ctx, w, everyStatementsRef, forgottenDir)
	return noticesIn(stated), err
}

// Forget drops the shared sets of sessions from this clone's refs and objects.
// It queues the notices, and [Outbox.Send] then deletes the sets on the remote.
func (o Outbox) Forget(ctx context.Context, notices []Notice) error {
	stated := Files{}
	queued := Files{}
	var ids []string
	for _, notice := range notices {
		notice.Version = noticeVersion
		data, err := json.Marshal(notice)
		if err != nil {
			return err
		}
		stated[named(forgottenDir, data)] = data
		if !notice.Private {
			queued[named(forgottenDir, data)] = data
		}
		ids = append(ids, notice.Session)
	}
	err := errors.Join(addLocally(ctx, o.Workspace.Git(), statedRef, stated), o.Add(queued))
	_, dropErr := dropSets(ctx, o.Workspace, ids)
	return errors.Join(err, dropErr, purge(ctx, o.Workspace))
}

// dropSets deletes each ref of this clone that names a set of the sessions, and returns the sessions that had one.
func dropSets(ctx context.Context, w workspace.Workspace, sessions []string) (dropped []string, err error) {
	refs, err := listRefs(ctx, w.Git(), evidencePrefix, mirrorPrefix+"*/evidence/*")
	var commands []string
	for ref := range refs {
		if id := sessionOf(ref); slices.Contains(sessions, id) {
			commands = append(commands, "delete "+ref)
			dropped = append(dropped, id)
		}
	}
	if err == nil && len(commands) > 0 {
		_, err = withInput(ctx, w.Git(), commands, "update-ref", "--stdin")
	}
	return dropped, err
}

func sessionOf(ref string) string {
	id, _ := url.PathUnescape(path.Base(ref)) // A name that we did not make is no session's.
	return id
}

// dropDeleted follows a fetch. Earlier are the refs that the remote's sets had before it.
func (r *Received) dropDeleted(ctx context.Context, w workspace.Workspace, remote string, earlier map[string]string) error {
	now, err := listRefs(ctx, w.Git(), mirror(remote, evidencePrefix))
	if err != nil {
		return err
	}
	var gone []string
	for ref := range earlier {
		if now[ref] == "" {
			gone = append(gone, sessionOf(ref))
		}
	}
	// A fork's notices do not count: anyone can have a fork.
	ours, err := Remote(ctx, w)
	if err != nil {
		return err
	}
	stated, err := readStatements(ctx, w, []string{statedRef, mirror(ours, statementsRef)}, forgottenDir)
	var forgotten []string
	for _, notice := range noticesIn(stated) {
		forgotten = append(forgotten, notice.Session)
	}
	outbox := Outbox{Workspace: w, Remote: ours}
	// Where pushes go to another URL, a fetch never shows our sets.
	seesOurSets := remote == ours && addresses(ctx, w.Git(), remote)[0] == remote
	for _, id := range slices.Concat(gone, forgotten) {
		wasForgotten := slices.Contains(forgotten, id)
		if !holdsOwn(w, id) || outbox.isWithdrawn(id) || (!seesOurSets && !wasForgotten) {
			continue
		}
		err = errors.Join(err, outbox.withdraw(id))
		if wasForgotten && w.Withheld(id) != workspace.Forgotten {
			r.Forgotten = append(r.Forgotten, id)
		}
	}
	// An earlier release may have sent a forgotten set again.
	dropped, dropErr := dropSets(ctx, w, forgotten)
	err = errors.Join(err, dropErr)
	r.Dropped = len(gone) + len(dropped)
	if r.Dropped > 0 {
		err = errors.Join(err, purge(ctx, w))
	}
	return err
}

func holdsOwn(w workspace.Workspace, session string) bool {
	_, stateErr := os.Stat(w.SessionPath(session))
	_, setErr := os.Stat(w.EvidenceDir(session))
	return stateErr == nil || setErr == nil
}

func (o Outbox) withdrawnPath(session string) string {
	return filepath.Join(o.Workspace.ClonePath("withdrawn"), "v1", remoteKey(o.Remote), workspace.SafeName(session))
}

// isWithdrawn reports whether someone deleted a session's set from the remote. It is then not sent again.
func (o Outbox) isWithdrawn(session string) bool {
	_, err := os.Stat(o.withdrawnPath(session))
	return err == nil
}

func (o Outbox) withdraw(session string) error {
	return files.WriteAtomic(o.withdrawnPath(session), nil, files.PrivateFile)
}

// restore lets the deleted sets of sessions be sent again, because their author asks for it. Forgotten ones stay away.
func (o Outbox) restore(ctx context.Context, sessions []attribution.PushedSession) error {
	stated, err := readStatements(ctx, o.Workspace, []string{statedRef, mirror(o.Remote, statementsRef)}, forgottenDir)
	if err != nil {
		return err
	}
	notices := noticesIn(stated)
	for _, session := range sessions {
		if !slices.ContainsFunc(notices, func(notice Notice) bool { return notice.Session == session.ID }) {
			err = errors.Join(err, os.RemoveAll(o.withdrawnPath(session.ID)))
		}
	}
	return err
}
