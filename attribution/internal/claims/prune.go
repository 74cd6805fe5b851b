package claims

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/journal"
	"github.com/trace/trace/tracecore/workspace"
)

// Prune forgets what is older than a time, except marked lines that still
// wait in the working tree or in one of the stashes. It returns the sessions
// that still have marks. Call it after Save.
func (l *Ledger) Prune(before time.Time, stashes []string) ([]string, error) {
	waiting := map[string]bool{}
	for _, p := range l.head.Waiting {
		waiting[l.statePath("paths", p.Path)] = l.waits(p.Path) || l.stashed(p.Path, stashes)
	}
	keep := map[journal.Content]bool{}
	sessions := map[string]bool{}
	for _, cut := range l.head.cuts.all() {
		keep[cut.get().Content] = true
	}
	var err error
	states, _ := filepath.Glob(filepath.Join(l.dir, "paths", "*"))
	for _, file := range states {
		var state pathState
		if workspace.ReadJSON(file, cacheVersion, &state) != nil {
			continue
		}
		count := len(state.Versions)
		state.Versions = slices.DeleteFunc(state.Versions, func(v version) bool {
			waits := v.hasClaims() && waiting[file]
			return v.Time < before.Unix() && !waits
		})
		for _, v := range state.Versions {
			keep[v.Content] = true
			for _, mark := range v.Marks {
				if mark.Kind == record.AI {
					sessions[mark.Session] = true
				}
			}
		}
		stillInDoubt := state.Incomplete && !olderThan(file, before)
		if len(state.Versions) == 0 && !stillInDoubt {
			err = errors.Join(err, os.Remove(file))
		} else if len(state.Versions) < count {
			err = errors.Join(err, workspace.WriteJSON(file, state))
		}
	}
	totals, _ := filepath.Glob(filepath.Join(l.dir, "sessions", "*"))
	for _, file := range totals {
		if olderThan(file, before) {
			err = errors.Join(err, os.Remove(file))
		}
	}
	clear(l.paths)
	return slices.Sorted(maps.Keys(sessions)), errors.Join(err, l.journal.Prune(before, keep))
}

func olderThan(file string, limit time.Time) bool {
	info, err := os.Stat(file)
	return err == nil && info.ModTime().Before(limit)
}

// waits reports whether the working tree still has a marked line of a path's latest version.
func (l *Ledger) waits(path string) bool {
	return slices.ContainsFunc(last(l.pathState(path).Versions, 1), func(v version) bool {
		text, marks := l.load(v)
		return sumsOf(text, marks.claimedAmong(nil)).meets(allSums(l.git.Current(path)))
	})
}

// stashed reports whether a stash has a marked line of any of a path's versions.
func (l *Ledger) stashed(path string, stashes []string) bool {
	texts, ok := l.git.Brought(stashes, path)
	sums := allSums(slices.Concat(texts...))
	return !ok || (len(sums) > 0 && slices.ContainsFunc(l.pathState(path).Versions, func(v version) bool {
		text, marks := l.load(v)
		return sumsOf(text, marks.claimedAmong(nil)).meets(sums)
	}))
}
