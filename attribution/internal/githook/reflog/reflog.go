// Package reflog reads where HEAD has been.
package reflog

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/tracecore/git"
)

// Entry is one move of HEAD.
type Entry struct {
	Old, New string
	Time     int64
	// Email is that of the person who moved it.
	Email string
	// Action is git's word for it, such as "commit (amend)", and Detail the rest of its message.
	Action, Detail string
	// Replaced lists, latest first, the commits that [Log.FoldFixups] left out between Old and New.
	Replaced []string
}

// Log is the moves of one working tree, oldest first.
type Log []Entry

// Read returns about the last size bytes of a working tree's log. Only the reftable format needs a process.
func Read(ctx context.Context, runner git.Runner, gitDir string, size int64) Log {
	file, err := os.Open(filepath.Join(gitDir, "logs", "HEAD"))
	if err != nil {
		if _, err := os.Stat(filepath.Join(gitDir, "reftable")); err == nil {
			return ask(ctx, runner.With("GIT_DIR="+gitDir), size)
		}
		return nil
	}
	defer file.Close()
	end, _ := file.Seek(0, io.SeekEnd)
	data := make([]byte, min(end, size))
	n, _ := file.ReadAt(data, end-int64(len(data)))
	return Parse(string(data[:n]))
}

// Parse reads git's file format, and skips what is not an entry.
func Parse(text string) Log {
	log := slices.Grow(Log(nil), strings.Count(text, "\n"))
	for line := range strings.Lines(text) {
		head, message, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if parts := strings.SplitN(head, " ", 3); len(parts) == 3 && objects.IsID(parts[1]) && len(parts[0]) == len(parts[1]) {
			action, detail, _ := strings.Cut(message, ": ")
			by := objects.ParseSignature(parts[2])
			log = append(log, Entry{Old: parts[0], New: parts[1], Time: by.Time, Email: by.Email, Action: action, Detail: detail})
		}
	}
	return log
}

func ask(ctx context.Context, runner git.Runner, size int64) Log {
	// Before the first commit there is no log.
	out, _ := runner.Line(ctx, "log", "-g", "--no-show-signature", "--date=unix", "-n", strconv.FormatInt(size/160, 10), "--format=%H %gd %ge %gs", "HEAD", "--")
	var log Log
	old := ""
	for _, line := range slices.Backward(strings.Split(out, "\n")) {
		if parts := strings.SplitN(line, " ", 4); len(parts) == 4 {
			when, _ := strconv.ParseInt(strings.Trim(parts[1], "HEAD@{}"), 10, 64)
			action, detail, _ := strings.Cut(parts[3], ": ")
			log = append(log, Entry{Old: old, New: parts[0], Time: when, Email: parts[2], Action: action, Detail: detail})
			old = parts[0]
		}
	}
	return log
}

// Creates reports whether the move made a commit.
func (e Entry) Creates() bool {
	verb, _, _ := strings.Cut(e.Action, " ")
	switch {
	case verb == "commit" || verb == "revert" || (verb == "am" && e.Detail != ""):
		return true
	case strings.EqualFold(e.Detail, "fast-forward"):
		return false
	case verb == "cherry-pick" || strings.HasPrefix(e.Detail, "Merge made by"):
		return true
	}
	return slices.Contains([]string{"pick", "reword", "edit", "squash", "fixup", "continue", "merge"}, e.step())
}

// IsForeign reports whether none of git's everyday commands made the move, but plumbing or another program.
func (e Entry) IsForeign() bool {
	verb, _, _ := strings.Cut(strings.ToLower(e.Action), " ")
	everyday := []string{"am", "branch", "checkout", "cherry-pick", "clone", "commit", "fetch", "initial", "merge", "pull", "push", "rebase", "reset", "revert"}
	return e.Old != e.New && !slices.Contains(everyday, verb) && !e.Creates()
}

// Replays reports whether git made the commit out of another, with no editing in between.
func (e Entry) Replays() bool {
	return e.Action == "cherry-pick" || e.Action == "revert" || e.Action == "am" || e.step() == "pick" || e.step() == "reword"
}

func (e Entry) isFixup() bool { return e.step() == "fixup" || e.step() == "squash" }

// FoldFixups makes one move of each run of fixups. The commits in between never reach a branch.
func (l Log) FoldFixups() Log {
	folded := make(Log, 0, len(l))
	for _, e := range l {
		last := len(folded) - 1
		if last >= 0 && e.isFixup() && folded[last].isFixup() && folded[last].New == e.Old {
			e.Replaced = append([]string{e.Old}, folded[last].Replaced...)
			e.Old = folded[last].Old
			folded = folded[:last]
		}
		folded = append(folded, e)
	}
	return folded
}

// WasUnattended reports whether a rebase made the commit without stopping for anyone.
func (e Entry) WasUnattended() bool { return e.step() == "pick" || e.isFixup() }

// step is the word in brackets, as in "rebase (pick)".
func (e Entry) step() string {
	return strings.TrimSuffix(e.Action[strings.LastIndexByte(e.Action, '(')+1:], ")")
}

// Sources returns where HEAD was before the log's end. Near are the commits
// that it gave up since the last plain commit, and far those it left earlier.
// Rebased is the old tip of a rebase that is under way.
func (l Log) Sources() (near, far []string, rebased string) {
	const most = 12
	recent, finished := true, false
	for _, e := range slices.Backward(l[max(0, len(l)-512):]) {
		step := e.step()
		finished = finished || step == "finish" || step == "abort" || strings.HasPrefix(e.Action, "checkout")
		switch {
		case e.Action == "commit" || (e.Action == "checkout" && e.Old != e.New):
			recent = false
			if e.Action == "checkout" {
				far = append(far, e.Old)
			}
		case step == "start" && !finished:
			rebased = e.Old
			finished = true
		case e.Old == e.New || !objects.IsID(e.Old):
		case recent && (step == "amend" || step == "reset" || step == "fixup" || step == "squash"):
			near = append(near, e.Old)
		case step == "amend" || step == "reset" || step == "start":
			far = append(far, e.Old)
		}
	}
	return near[:min(len(near), most)], far[:min(len(far), most)], rebased
}

// Undone returns the commits that a reset gave up within the last few plain
// commits, latest first. Their lines may still wait in the working tree.
func (l Log) Undone() (undone []string) {
	const most, reach = 4, 16
	commits := 0
	for _, e := range slices.Backward(l) {
		if e.Action == "commit" {
			commits++
		}
		if commits > reach || len(undone) == most {
			break
		}
		if e.Action == "reset" && e.Old != e.New && objects.IsID(e.Old) {
			undone = append(undone, e.Old)
		}
	}
	return undone
}
