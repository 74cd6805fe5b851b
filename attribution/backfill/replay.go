package backfill

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/internal/lines"
)

// replayer lays the edits of some sessions onto history.
type replayer struct {
	*run
	spool   *spool
	history history
	folders *checkouts
	// texts holds the blobs that were read lately.
	texts map[string]text
	// states holds the lines of the commits that are being examined, by commit and path.
	states map[string]map[string][]lineState
	found  claims
}

func (p *replayer) text(ctx context.Context, blob string) text {
	const mostKept = 64
	known, ok := p.texts[blob]
	if !ok {
		if len(p.texts) >= mostKept {
			clear(p.texts)
		}
		data, _, _ := p.objects.Text(ctx, blob) // The store keeps a failure.
		known = newText(string(data))
		p.texts[blob] = known
	}
	return known
}

// byPlace sorts edits by path and checkout. A file that was moved takes its earlier edits along.
func (p *replayer) byPlace(edits []edit) map[string]map[string][]edit {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.at.Compare(b.at) })
	sorted := map[string]map[string][]edit{}
	put := func(at place, list []edit) {
		if sorted[at.path] == nil {
			sorted[at.path] = map[string][]edit{}
		}
		sorted[at.path][at.root] = list
	}
	for _, e := range edits {
		from, known := p.folders.find(e.file, p.history)
		if !known {
			continue
		}
		put(from, append(sorted[from.path][from.root], e))
		if to, known := p.folders.find(e.movedTo, p.history); known {
			put(to, slices.Concat(sorted[to.path][to.root], sorted[from.path][from.root]))
		}
	}
	return sorted
}

// readCommits learns which lines some commits added.
func (p *replayer) readCommits(ctx context.Context, ids []string, isNew map[string]bool) error {
	return p.repository.Describe(ctx, ids, func(commit attribution.Commit) error {
		byPath := map[string][]lineState{}
		unknown := 0
		for _, file := range commit.Record.Files {
			byPath[file.Path] = statesOf(commit, file)
			for _, state := range byPath[file.Path] {
				if state == open {
					unknown++
				}
			}
		}
		p.states[commit.ID] = byPath
		if isNew[commit.ID] {
			p.result.Examined.Commits++
			p.result.Examined.Lines += unknown
		}
		p.Progress("Reading commits", len(p.states))
		return nil
	})
}

// replayPath claims lines of one path, from its edits in each checkout.
func (p *replayer) replayPath(ctx context.Context, path string, byRoot map[string][]edit) error {
	isOpen := func(r revision) bool { return slices.Contains(p.states[r.id][path], open) }
	revisions := p.history.paths[path]
	if !slices.ContainsFunc(revisions, isOpen) {
		return nil
	}
	var chains []*chain
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		ch := &chain{}
		for _, e := range byRoot[root] {
			c, err := p.spool.get(e)
			if err != nil {
				return err
			}
			by := new(e.call)
			ch.replay(by, c, p.committedNear(ctx, path, by))
		}
		chains = append(chains, ch)
	}
	additions := p.additions(ctx, revisions)
	for n, r := range revisions {
		if isOpen(r) {
			p.claim(ctx, path, r, chains, revisions[:n], additions)
		}
	}
	return ctx.Err()
}

func (p *replayer) committedNear(ctx context.Context, path string, by *call) iter.Seq[text] {
	return func(yield func(text) bool) {
		revisions := p.history.paths[path]
		for _, blob := range p.history.nearest(path, by.at) {
			stored := p.text(ctx, blob)
			// The first revision that has the blob tells whether it was there before the call.
			first := revisions[slices.IndexFunc(revisions, func(r revision) bool { return r.old == blob || r.new == blob })]
			stored.older = first.old == blob || !first.follows(by.at)
			if !yield(stored) {
				return
			}
		}
	}
}

// spot is a line with its neighbours.
type spot [3]string

func spotAt(keys lines.Text, j int) spot {
	var s spot
	for n := range s {
		if i := j + n - 1; i >= 0 && i < len(keys) {
			s[n] = keys[i]
		}
	}
	return s
}

// additions lists for each spot the revisions that added its line.
func (p *replayer) additions(ctx context.Context, revisions []revision) map[spot][]int {
	added := map[spot][]int{}
	for n, r := range revisions {
		keys := p.text(ctx, r.new).keys
		for _, j := range lines.Diff(p.text(ctx, r.old).keys, keys).Fresh() {
			if lines.Significant(keys[j]) {
				at := spotAt(keys, j)
				for k := range at {
					at[k] = strings.Clone(at[k]) // A key holds on to its whole file.
				}
				added[at] = append(added[at], n)
			}
		}
	}
	return added
}

func (p *replayer) claim(ctx context.Context, path string, r revision, chains []*chain, earlier []revision, additions map[spot][]int) {
	file := committed{commit: r.commit, states: p.states[r.id][path]}
	file.keys = p.text(ctx, r.new).keys
	if len(file.keys) != len(file.states) {
		return
	}
	file.addedBefore = func(j int, by *call, beforeCall bool) bool {
		return slices.ContainsFunc(additions[spotAt(file.keys, j)], func(n int) bool {
			if n >= len(earlier) {
				return false
			}
			if beforeCall {
				return !earlier[n].follows(by.at)
			}
			// A rebased copy of a commit keeps the author's time.
			return earlier[n].follows(by.at) && !earlier[n].authored.Equal(r.authored)
		})
	}
	writers := make([]*call, len(file.keys))
	for _, ch := range chains {
		for j, by := range file.writers(ch) {
			// Where two checkouts wrote a line, the later work led to the commit.
			if by != nil && by.at.After(cmp.Or(writers[j], &call{}).at) {
				writers[j] = by
			}
		}
	}
	for j, by := range writers {
		if by != nil && file.states[j] == open {
			p.found.add(r.id, r.time.Unix(), path, j+1, by.owner)
		}
	}
}
