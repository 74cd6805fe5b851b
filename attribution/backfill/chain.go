package backfill

import (
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// call is one that wrote to the file of a chain.
type call struct {
	owner record.Owner
	at    time.Time
	// tally is that of its session.
	tally *tally
}

// version is a file as a call left it.
type version struct {
	*call
	keys lines.Text
	// writers has the call that wrote each line, or nil.
	writers []*call
}

// chain is the versions of one file in one checkout, in order.
type chain struct {
	versions []version
	// fragments hold only what a call showed of a file whose text could not be found.
	fragments []version
	// last is the content of the latest version, unless that is gone.
	last *text
	// pool lets the versions share their lines.
	pool map[string]string
}

// replay adds the version that a change made. Stored yields the file's committed contents, the nearest in time first.
func (ch *chain) replay(by *call, c change, stored iter.Seq[text]) {
	if c.Delete {
		ch.last = &text{}
		return
	}
	if !c.writes() {
		return
	}
	before, after, found := ch.rebuild(c, stored)
	if !found {
		ch.addFragment(by, c)
		return
	}
	next := version{call: by, keys: ch.share(after.keys), writers: written(by, before, ch.writersOf(before), after.keys)}
	next.dropShown(c.Shown)
	ch.versions = append(ch.versions, next)
	ch.last = &after
}

// dropShown takes from the version's call the lines that the file held before it, by some outputs.
func (v version) dropShown(outputs []string) {
	for _, output := range withAndWithoutNumbers(outputs) {
		shown := newText(output).keys
		for j, by := range written(v.call, shown, make([]*call, len(shown)), v.keys) {
			if by == nil && v.writers[j] == v.call {
				v.writers[j] = nil
			}
		}
	}
}

// rebuild finds the file before and after a change.
func (ch *chain) rebuild(c change, stored iter.Seq[text]) (before lines.Text, after text, found bool) {
	if c.Original != nil || c.Created {
		var original text
		if c.Original != nil {
			original = newText(*c.Original)
		}
		content, applies := c.apply(original.raw)
		return original.keys, newText(content), applies
	}
	if c.Content != nil && !c.Append {
		after = newText(*c.Content)
		if before, ok := c.undo(after.keys); ok {
			return before, after, true
		}
		return ch.overwritten(after, stored), after, true
	}
	for candidate := range ch.candidates(stored) {
		content, applies := c.apply(candidate.raw)
		fits := len(c.Hunks) == 0 || c.fits(candidate.keys)
		if applies && (fits || !found) {
			before = candidate.keys
			after = newText(content)
			found = true
		}
		if applies && fits {
			break
		}
	}
	return before, after, found
}

// overwritten guesses what a whole new text replaced. Of the last version and the
// nearest committed one it takes that which leaves the call the fewest lines.
func (ch *chain) overwritten(after text, stored iter.Seq[text]) lines.Text {
	var before lines.Text
	if ch.last != nil {
		before = ch.last.keys
	}
	for nearest := range stored {
		if nearest.older && len(lines.Diff(nearest.keys, after.keys).Fresh()) < len(lines.Diff(before, after.keys).Fresh()) {
			before = nearest.keys
		}
		break
	}
	return before
}

func (ch *chain) candidates(stored iter.Seq[text]) iter.Seq[text] {
	return func(yield func(text) bool) {
		if ch.last == nil || yield(*ch.last) {
			stored(yield)
		}
	}
}

// writersOf carries the writers of the latest version over to a text. What changed between two calls has none.
func (ch *chain) writersOf(keys lines.Text) []*call {
	writers := make([]*call, len(keys))
	if len(ch.versions) == 0 {
		return writers
	}
	latest := ch.versions[len(ch.versions)-1]
	if slices.Equal(latest.keys, keys) {
		return latest.writers
	}
	for j, i := range lines.Align(latest.keys, keys).Mapping {
		if i != lines.None {
			writers[j] = latest.writers[i]
		}
	}
	return writers
}

// written gives a call the lines that differ between its before and after, but for those that it only moved.
func written(by *call, before lines.Text, earlier []*call, after lines.Text) []*call {
	carried := lines.Carry([]lines.Pair{{Old: before, New: after}})[0]
	removed := map[string][]int{}
	for _, i := range carried.Removed() {
		removed[before[i]] = append(removed[before[i]], i)
	}
	writers := make([]*call, len(after))
	for j, origin := range carried.Origins {
		key := after[j]
		switch {
		case origin.File != lines.None:
			writers[j] = earlier[origin.Line]
		case lines.Significant(key) && len(removed[key]) > 0:
			writers[j] = earlier[removed[key][0]]
			removed[key] = removed[key][1:]
		default:
			writers[j] = by
		}
	}
	return writers
}

func (ch *chain) addFragment(by *call, c change) {
	if c.Failed {
		return // That its old text is nowhere may be why it failed.
	}
	before := c.inputSide(false)
	after := c.inputSide(true)
	if len(c.Hunks) > 0 {
		before = c.hunkSide('-')
		after = c.hunkSide('+')
	}
	writers := written(by, before, make([]*call, len(before)), after)
	ch.fragments = append(ch.fragments, version{call: by, keys: after, writers: writers})
}

func (ch *chain) share(keys lines.Text) lines.Text {
	if ch.pool == nil {
		ch.pool = map[string]string{}
	}
	shared := make(lines.Text, len(keys))
	for j, key := range keys {
		kept, known := ch.pool[key]
		if !known {
			kept = strings.Clone(key)
			ch.pool[kept] = kept
		}
		shared[j] = kept
	}
	return shared
}
