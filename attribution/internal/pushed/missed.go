package pushed

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trace/trace/attribution/internal/clone"
	"github.com/trace/trace/attribution/internal/githook"
	"github.com/trace/trace/tracecore/workspace"
)

// A push goes unseen while a hook manager has overwritten our hook, or under
// --no-verify. The reflogs of the remote-tracking branches still tell of it.

const (
	seenVersion = 1
	mostTips    = 100
	// oldestCommit bounds the search below a new branch, in seconds before its push.
	oldestCommit = 30 * 24 * 60 * 60
)

// seen lists the pushes that have been served.
type seen struct {
	Version int `json:"version"`
	// Since is when the list began. Earlier pushes count as served.
	Since   int64                 `json:"since"`
	Remotes map[string]seenRemote `json:"remotes"`
}

type seenRemote struct {
	Checked int64    `json:"checked"`
	Tips    []string `json:"tips"` // the latest last
}

func seenPath(ws workspace.Workspace) string { return ws.Private("attribution", "pushes.json") }

func noneSeen() seen {
	return seen{Version: seenVersion, Since: time.Now().Unix(), Remotes: map[string]seenRemote{}}
}

// Begin starts the list of served pushes, unless there is one.
func Begin(ws workspace.Workspace) error {
	if _, err := os.Stat(seenPath(ws)); !ws.InGit() || !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return workspace.WriteJSON(seenPath(ws), noneSeen())
}

// AddMissed adds the work of earlier pushes to remote that no hook saw. It notes them, and the updates, as served.
func (w *Work) AddMissed(ctx context.Context, c *clone.Clone, ws workspace.Workspace, remote string, updates []githook.Update) error {
	state := noneSeen()
	if err := workspace.ReadJSON(seenPath(ws), seenVersion, &state); errors.Is(err, workspace.ErrNewer) {
		return nil
	} else if err != nil || state.Remotes == nil {
		state = noneSeen()
	}
	now := time.Now().Unix()
	served := state.Remotes[remote]
	earlier := slices.Clone(served.Tips)
	for _, u := range updates {
		served.Tips = append(served.Tips, u.Local)
	}
	pushes, err := pushesSince(ctx, ws, remote, max(state.Since, served.Checked))
	if err != nil {
		return err
	}
	for _, p := range pushes {
		if slices.Contains(served.Tips, p.tip) {
			continue
		}
		commits, err := p.commits(ctx, ws, remote, earlier)
		if err != nil {
			return err
		}
		if err := w.addEarlier(ctx, c, p.tip, commits); err != nil {
			return err
		}
		served.Tips = append(served.Tips, p.tip)
	}
	if len(pushes) == 0 && strings.ContainsAny(remote, `:/\`) {
		return nil // A URL has no tracking branches, and may hold a password.
	}
	served.Checked = now
	served.Tips = served.Tips[max(0, len(served.Tips)-mostTips-len(updates)):]
	state.Remotes[remote] = served
	return workspace.WriteJSON(seenPath(ws), state)
}

// addEarlier adds commits that were pushed before. A session keeps the revision of its latest push.
func (w *Work) addEarlier(ctx context.Context, c *clone.Clone, tip string, commits []string) error {
	commits = slices.DeleteFunc(commits, func(id string) bool { return !c.History().Notes.Has(ctx, id) })
	found, err := touches(ctx, c, commits)
	for _, t := range found {
		for _, session := range t.sessions {
			w.Revs[session] = cmp.Or(w.Revs[session], tip)
		}
	}
	commits = slices.DeleteFunc(commits, func(id string) bool { return slices.Contains(w.Commits, id) })
	w.Commits = slices.Concat(commits, w.Commits)
	return err
}

// loggedPush is one "update by push" in a remote-tracking branch's reflog.
type loggedPush struct {
	ref, tip, email string
	time            int64
}

// pushesSince lists them, the latest first.
func pushesSince(ctx context.Context, ws workspace.Workspace, remote string, since int64) ([]loggedPush, error) {
	out, err := ws.Git().Output(ctx, "log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%gD%x00%H%x00%ge%x00%gs",
		"--grep-reflog=update by push", "--remotes="+remote, "--")
	var pushes []loggedPush
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(strings.TrimSpace(line), "\x00")
		ref, date, _ := strings.Cut(fields[0], "@{")
		when, _ := strconv.ParseInt(strings.TrimSuffix(date, "}"), 10, 64)
		if len(fields) == 4 && when >= since {
			pushes = append(pushes, loggedPush{ref: ref, tip: fields[1], email: fields[2], time: when})
		}
	}
	return pushes, err
}

// commits lists the pusher's own commits that the push brought, parents first.
func (p loggedPush) commits(ctx context.Context, ws workspace.Workspace, remote string, served []string) ([]string, error) {
	elsewhere, err := ws.Git().Line(ctx, "for-each-ref", "--format=%(objectname)", "--no-contains="+p.tip, "refs/remotes/"+remote+"/")
	if err != nil {
		return nil, err
	}
	input := p.tip + "\n"
	for _, known := range slices.Concat(strings.Fields(elsewhere), served) {
		input += "^" + known + "\n"
	}
	// For a branch that the push made, git answers with the pushed commit itself.
	before, err := ws.Git().Line(ctx, "rev-parse", "--verify", "--quiet", p.ref+"@{"+strconv.FormatInt(p.time-1, 10)+" +0000}")
	if err == nil && before != p.tip {
		input += "^" + before + "\n"
	}
	var out strings.Builder
	err = ws.Git().Run(ctx, strings.NewReader(input), &out, "rev-list", "--ignore-missing", "--topo-order", "--reverse",
		"--fixed-strings", "--committer=<"+p.email+">", "--max-age="+strconv.FormatInt(p.time-oldestCommit, 10), "--stdin")
	return strings.Fields(out.String()), err
}
