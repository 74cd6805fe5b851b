package backfill

import (
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/tracecore/journal"
)

// text is a file's content with the keys of its lines.
type text struct {
	raw  string
	keys lines.Text
	// older marks a committed content from before the call that is being replayed.
	older bool
}

func newText(raw string) text {
	raw = withoutReturns(raw)
	return text{raw: raw, keys: lines.Split([]byte(raw))}
}

func withoutReturns(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

func countSignificant(keys lines.Text) int {
	count := 0
	for _, key := range keys {
		if lines.Significant(key) {
			count++
		}
	}
	return count
}

// writes is false for a change that only moves its file, or whose text the person altered before accepting it.
func (c change) writes() bool { return c.Content != nil || len(c.Replacements) > 0 }

// apply returns the content after the change. It fails unless each replacement has one certain place.
func (c change) apply(before string) (string, bool) {
	switch {
	case c.Append:
		return before + *c.Content, true
	case c.Content != nil:
		return *c.Content, true
	}
	content := withoutReturns(before)
	// The hunks of a patch come in order, so one may be certain only after the last.
	from := 0
	for _, r := range c.Replacements {
		old := withoutReturns(r.Old)
		fresh := withoutReturns(r.New)
		// A command that failed may have done so because the old text was not there.
		if !c.Failed && !strings.Contains(content, old) {
			old, fresh = respaced(content, old, fresh)
		}
		count := strings.Count(content, old)
		switch {
		case old == "" && content == "":
			content = fresh
			continue
		case old == "" || count == 0 || count*len(fresh) > journal.MaxContent:
			return "", false
		case r.All:
			content = strings.ReplaceAll(content, old, fresh)
			from = 0
			continue
		case count == 1:
			from = 0
		case strings.Count(content[from:], old) != 1:
			return "", false
		}
		from += strings.Index(content[from:], old)
		content = content[:from] + fresh + content[from+len(old):]
		from += len(fresh)
	}
	return content, true
}

// respaced fits a replacement to a content from before a formatter ran, of which no transcript tells.
// It leaves the replacement as it is unless, spacing aside, the old text has exactly one place.
func respaced(content, old, fresh string) (string, string) {
	bare, offsets := withoutSpace(content)
	wanted, _ := withoutSpace(old)
	start := strings.Index(bare, wanted)
	if wanted == "" || start < 0 || start != strings.LastIndex(bare, wanted) {
		return old, fresh
	}
	leading, trailing, _ := strings.Cut(old, strings.Trim(old, spaces))
	fresh = strings.TrimSuffix(strings.TrimPrefix(fresh, leading), trailing)
	return content[offsets[start] : offsets[start+len(wanted)-1]+1], fresh
}

const spaces = " \t\n"

// withoutSpace also gives the offset in the text of each byte that it keeps.
func withoutSpace(text string) (string, []int) {
	var bare []byte
	var offsets []int
	for i := range len(text) {
		if strings.IndexByte(spaces, text[i]) < 0 {
			bare = append(bare, text[i])
			offsets = append(offsets, i)
		}
	}
	return string(bare), offsets
}

// sideOf returns the keys of a hunk's old lines for '-', and of its new ones for '+'.
func sideOf(hunk []string, mark byte) lines.Text {
	var side strings.Builder
	for _, line := range hunk {
		if line != "" && (line[0] == ' ' || line[0] == mark) {
			side.WriteString(line[1:] + "\n")
		}
	}
	return lines.Split([]byte(side.String()))
}

func (c change) hunkSide(mark byte) lines.Text {
	var side lines.Text
	for _, hunk := range c.Hunks {
		side = append(side, sideOf(hunk.Lines, mark)...)
	}
	return side
}

// inputSide returns the keys of what the call's input wrote, or of what it replaced.
func (c change) inputSide(wrote bool) lines.Text {
	var side lines.Text
	if wrote && c.Content != nil {
		return lines.Split([]byte(*c.Content))
	}
	for _, r := range c.Replacements {
		part := r.Old
		if wrote {
			part = r.New
		}
		side = append(side, lines.Split([]byte(part))...)
	}
	return side
}

// fits reports whether a file has the old lines of each hunk, at their numbers.
func (c change) fits(before lines.Text) bool {
	for _, hunk := range c.Hunks {
		old := sideOf(hunk.Lines, '-')
		start := max(0, hunk.OldStart-1)
		if start > len(before)-len(old) || !slices.Equal(before[start:start+len(old)], old) {
			return false
		}
	}
	return len(c.Hunks) > 0
}

// undo returns the file from before the change, by its hunks.
func (c change) undo(after lines.Text) (lines.Text, bool) {
	var before lines.Text
	for _, hunk := range c.Hunks {
		same := max(0, hunk.OldStart-1) - len(before)
		fresh := sideOf(hunk.Lines, '+')
		if same < 0 || same > len(after)-len(fresh) || !slices.Equal(after[same:same+len(fresh)], fresh) {
			return nil, false
		}
		before = append(before, after[:same]...)
		before = append(before, sideOf(hunk.Lines, '-')...)
		after = after[same+len(fresh):]
	}
	return append(before, after...), len(c.Hunks) > 0
}
