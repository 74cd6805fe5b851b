package capture

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/trace/trace/attribution/capture/internal/worktree"
	"github.com/trace/trace/tracecore/journal"
)

// mayHoldASave reports whether a file that a command seems to have changed may
// hold what a person saved while the command waited for permission, or after it ran.
func (c *comparison) mayHoldASave(t target, now version, modified time.Time) bool {
	opened := c.call.Opened
	command := c.call.Shell.Command
	if modified.Sub(opened) <= quickEdit || (!c.began.IsZero() && c.began.Sub(opened) <= quickEdit) || now.name == "" || t.Whole || command == "" {
		return false
	}
	if !strings.Contains(command, path.Base(t.Path)) {
		// From a git hook, the command's start is not known. Its own last writes are recent.
		return c.began.IsZero() && c.event.Call.ID == "" && c.now.Sub(modified) > quickEdit
	}
	before := c.call.site.load(t.Before)
	if blob, ok := t.Before.Blob(); ok {
		text, err := c.call.site.Git().Output(c.ctx, "cat-file", "blob", blob)
		if c.ok(err) {
			before = versionOf(text)
		}
	}
	return addsForeignWords(before.text, now.text, command)
}

// addsForeignWords reports whether a new line has a word that is neither in the command nor in a line that is gone.
func addsForeignWords(before, after, command string) bool {
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	surplus := map[string]int{}
	for sign, text := range map[int]string{1: after, -1: before} {
		for line := range strings.Lines(text) {
			surplus[strings.TrimSpace(line)] += sign
		}
	}
	// In "\nword", the escape is no part of the word.
	sources := []string{command, strings.NewReplacer(`\n`, " ", `\t`, " ").Replace(command)}
	for line, count := range surplus {
		if count < 0 {
			sources = append(sources, line)
		}
	}
	known := map[string]bool{}
	for _, word := range words(strings.Join(sources, " ")) {
		known[word] = true
	}
	for line, count := range surplus {
		if count > 0 && slices.ContainsFunc(words(line), func(word string) bool { return !known[word] }) {
			return true
		}
	}
	return false
}

// atHand lists the commits from which a script may have taken lines without
// leaving a trace.
func (c *comparison) atHand(brought []string) []string {
	const stashes, ancestors = 8, 4
	s := c.call.site
	state := c.call.Shell
	if state.Rest != journal.ClaimAll {
		return c.journey.Resolved
	}
	revs, err := worktree.Tips(c.ctx, s.Git())
	c.ok(err)
	for _, id := range state.Stashes[max(0, len(state.Stashes)-stashes):] {
		revs = append(revs, id, id+"^3")
	}
	for n := 1; n <= ancestors && state.Head != ""; n++ {
		revs = append(revs, state.Head+"~"+strconv.Itoa(n))
	}
	ids, err := worktree.Resolve(c.ctx, s.Git(), revs)
	c.ok(err)
	ids = slices.DeleteFunc(ids, func(id string) bool {
		return id == "" || id == state.Head || slices.Contains(c.journey.Made, id) || slices.Contains(brought, id)
	})
	ids = append(ids, c.journey.Resolved...)
	slices.Sort(ids)
	return slices.Compact(ids)
}
