package clone

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution/internal/assign"
	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// A mark says that a working tree has changed unwatched, so that no new line in it is known
// to be a person's. The next record turns the mark into a list of the lines that are still uncommitted.

const unwatchedFile = "unwatched.json"

type unwatched struct {
	Version int                `json:"version"`
	Work    []assign.Unwatched `json:"work"`
}

func readUnwatched(ws workspace.Workspace) unwatched {
	state := unwatched{Version: stateVersion}
	if workspace.ReadJSON(statePath(ws, unwatchedFile), stateVersion, &state) != nil {
		return unwatched{Version: stateVersion}
	}
	return state
}

func (u unwatched) write(ws workspace.Workspace) error {
	u.Work = slices.DeleteFunc(u.Work, func(work assign.Unwatched) bool { return len(work.Files) == 0 && !work.Overflow })
	if len(u.Work) > 0 {
		return workspace.WriteJSON(statePath(ws, unwatchedFile), u)
	}
	err := os.Remove(statePath(ws, unwatchedFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func markPath(ws workspace.Workspace, gitDir string) string {
	return statePath(ws, fmt.Sprintf("unwatched-%08x", crc32.ChecksumIEEE([]byte(gitDir))))
}

// MarkUnwatched notes that a working tree may be changing unwatched.
func MarkUnwatched(ws workspace.Workspace, reason record.Reason, at time.Time) error {
	return files.WriteAtomic(markPath(ws, ws.GitDir), fmt.Appendf(nil, "%s %d\n", reason, at.UnixNano()), files.PrivateFile)
}

// HadGap reports whether the global set-up has been off for this clone since it last recorded it.
func HadGap(ws workspace.Workspace) bool {
	return ws.SetUp == workspace.Global && ws.InGit() && !ws.InTerm() && exists(statePath(ws, beginningFile))
}

// MarkGap marks every working tree of the clone.
func MarkGap(ws workspace.Workspace) (err error) {
	for _, gitDir := range gitDirs(ws) {
		tree := ws
		tree.GitDir = gitDir
		err = errors.Join(err, MarkUnwatched(tree, record.ReasonDisabled, time.Now()))
	}
	return err
}

// readMark returns a mark's reason and its whole text, or "".
func readMark(ws workspace.Workspace, gitDir string) (reason record.Reason, text string) {
	data, _ := os.ReadFile(markPath(ws, gitDir)) // Most clones have none.
	word, _, _ := strings.Cut(string(data), " ")
	return record.Reason(word), string(data)
}

func (c *Clone) addUnwatched(e *assign.Evidence, gitDir string) {
	reason, _ := readMark(c.ws, gitDir)
	if reason == "" && HadGap(c.ws) {
		reason = record.ReasonDisabled
	}
	if reason != "" && e.Remaining.Kind == record.Human {
		e.Remaining = reason.Owner()
	}
}

// modified gives 0 for a file that is gone.
func (c *Clone) modified(path string) int64 { return c.written(path).Unix() }

// notePendingAtInit lists what the working trees and the stashes hold when recording begins.
func notePendingAtInit(ctx context.Context, ws workspace.Workspace) error {
	batch := objects.NewBatch(ws.Git(), objects.Loose{GitDir: ws.GitDir, CommonDir: ws.CommonDir})
	defer batch.Close()
	store := objects.NewStore(batch)
	state := readUnwatched(ws)
	for _, root := range workingRoots(ws) {
		work, err := listUncommitted(ctx, ws, store, root, record.ReasonBeforeInit)
		if err != nil && root == ws.Root {
			return MarkUnwatched(ws, record.ReasonBeforeInit, time.Now())
		}
		state.Work = append(state.Work, work)
	}
	state.Work = append(state.Work, listStashed(ctx, store, record.ReasonBeforeInit)...)
	return state.write(ws)
}

// SettleUnwatched stores the new records, and notes which unwatched lines are still uncommitted. The clone must have caught up.
func (c *Clone) SettleUnwatched(ctx context.Context) error {
	if !exists(statePath(c.ws, unwatchedFile)) && !exists(markPath(c.ws, c.ws.GitDir)) {
		return nil
	}
	written := c.unwritten
	if err := c.save(ctx); err != nil {
		return err
	}
	if err := c.forgetCommitted(ctx, written); err != nil {
		return err
	}
	return c.listMarked(ctx)
}

// listMarked turns this working tree's mark into a list.
func (c *Clone) listMarked(ctx context.Context) error {
	reason, mark := readMark(c.ws, c.ws.GitDir)
	if reason == "" {
		return nil
	}
	work, err := listUncommitted(ctx, c.ws, c.objects, c.ws.Root, reason)
	if err != nil {
		return err
	}
	state := readUnwatched(c.ws)
	state.Work = slices.Concat(state.Work, []assign.Unwatched{work})
	if err := state.write(c.ws); err != nil {
		return err
	}
	if _, now := readMark(c.ws, c.ws.GitDir); now != mark {
		return nil // The unwatched work goes on.
	}
	return os.Remove(markPath(c.ws, c.ws.GitDir))
}

// forgetCommitted drops the unwatched lines that new records hold, and those that have long been gone.
func (c *Clone) forgetCommitted(ctx context.Context, written []notes.Note) error {
	state := readUnwatched(c.ws)
	if len(state.Work) == 0 || len(written) == 0 {
		return nil
	}
	head, err := c.objects.Head(ctx)
	if err != nil {
		return err
	}
	committed := map[string]bool{}
	for _, note := range written {
		for _, file := range note.Record.Files {
			committed[file.Path] = true
		}
	}
	for n, work := range state.Work {
		old := time.Since(time.Unix(work.Time, 0)) > retention
		for path, earlier := range work.Files {
			if !old && !committed[path] {
				continue
			}
			was, _ := c.objects.Lines(ctx, c.objects.BlobAt(ctx, head.ID, path))
			now := assign.Prints(was, workingText(c.ws, path))
			work.Files[path] = nil
			for _, k := range assign.Shared(earlier, now) {
				work.Files[path] = append(work.Files[path], now[k])
			}
			if len(work.Files[path]) == 0 {
				delete(work.Files, path)
			}
		}
		if old {
			state.Work[n].Time = time.Now().Unix()
			state.Work[n].Overflow = false
		}
	}
	return state.write(c.ws)
}
