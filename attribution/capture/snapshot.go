package capture

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/capture/internal/worktree"
	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/tracecore/journal"
)

// Past these limits, the files of one comparison are unread.
const (
	maxSavedFiles = 2000
	maxSavedBytes = 64 << 20
	// maxStray is for an untracked file that the call does not name: a log or a dump, as a rule.
	maxStray = 256 << 10
)

// snapshot asks git for what the close of the call will need, and no more.
func (o *observer) snapshot(call *openCall, m material) {
	s := call.site
	state := call.Shell
	if state.Sweeps {
		state.Rest = cmp.Or(state.Rest, journal.ClaimNone)
	}
	if call.traces() {
		state.Command = o.event.Call.Command
		state.Input = strings.Join(o.event.Call.Input, "\n")
		state.Sources = o.sources(s, m)
	}
	if state.Rest != "" {
		o.saveDirty(call)
	}
	if !call.writes() {
		state.Revs = nil
	}
	state.Tracking = o.info.SkipsGitHooks && call.runsGitHooks()
	needsHead := state.Tracking || (state.Commits && call.writes())
	if len(state.Revs) > 0 || (needsHead && !state.Compared) {
		ids, err := worktree.Resolve(o.ctx, s.Git(), append([]string{"HEAD"}, state.Revs...))
		o.ok(err)
		state.Head = ids[0]
		state.Brought = ids[1:]
	}
	if state.Tracking {
		var err error
		state.Refs, err = worktree.ReadRefs(o.ctx, s.Git())
		state.Tracking = o.ok(err)
	}
}

func (o *observer) saveDirty(call *openCall) {
	s := call.site
	state := call.Shell
	head, dirty, err := worktree.Status(o.ctx, s.Git())
	if !o.ok(err) {
		return
	}
	state.Compared = true
	state.Head = head
	state.Dirty = make(map[string]opencall.File, len(dirty))
	state.Stashes = worktree.Stashes(o.ctx, s.Checkout, s.Git())
	var paths []string
	tracked := map[string]bool{}
	for _, entry := range dirty {
		if s.records(entry.Path) {
			paths = append(paths, entry.Path)
			tracked[entry.Path] = !entry.Untracked
		}
	}
	spent := budget{call: call}
	for _, path := range likeliestFirst(paths, tracked) {
		file := opencall.Stat(s.Root, path)
		file.Content = o.save(s, spent.read(path, file.Size, tracked[path]))
		state.Dirty[path] = file
	}
}

// likeliestFirst orders more paths than a comparison can read, so that a large untracked folder does not crowd out the work.
func likeliestFirst(paths []string, tracked map[string]bool) []string {
	if len(paths) <= maxSavedFiles {
		return paths
	}
	untrackedUnder := map[string]int{}
	for _, name := range paths {
		for dir := path.Dir(name); !tracked[name] && dir != "."; dir = path.Dir(dir) {
			untrackedUnder[dir]++
		}
	}
	crowd := map[string]int{}
	for _, name := range paths {
		for dir := path.Dir(name); !tracked[name] && dir != "."; dir = path.Dir(dir) {
			crowd[name] += untrackedUnder[dir]
		}
	}
	return slices.SortedStableFunc(slices.Values(paths), func(a, b string) int { return crowd[a] - crowd[b] })
}

// budget caps what one comparison reads and saves.
type budget struct {
	call         *openCall
	files, bytes int
}

func (b *budget) read(rel string, size int64, tracked bool) version {
	isStray := size > maxStray && !tracked && !b.call.names(rel)
	if isStray || b.files >= maxSavedFiles || b.bytes >= maxSavedBytes {
		return version{name: journal.Unread}
	}
	v := b.call.site.read(rel)
	b.files++
	b.bytes += len(v.text)
	return v
}

// names reports whether a call's own text or one of its scripts has a file's name.
func (c *openCall) names(rel string) bool {
	name := path.Base(rel)
	inScript := func(source journal.Source) bool {
		return source.Kind == journal.SourceScript && strings.Contains(c.site.load(source.Content).text, name)
	}
	return strings.Contains(c.Shell.Command, name) || strings.Contains(c.Shell.Input, name) || slices.ContainsFunc(c.Shell.Sources, inScript)
}
