package main

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const maxFileSize = 256 << 10

// source is the repository whose history is played.
type source struct{ checkout }

// change is what a commit does to one text file.
type change struct {
	path  string
	new   []string
	hunks []hunk
	// gone is also set for a file that is no longer plain text.
	gone bool
}

// hunk replaces old lines by new ones. Its ranges start at 0, and have exclusive ends.
type hunk struct{ oldStart, oldEnd, newStart, newEnd int }

// commits returns the latest commits, oldest first.
func (s source) commits(rev string, most int) []string {
	return strings.Fields(s.git("rev-list", "--first-parent", "--reverse", "-n", strconv.Itoa(most), "--end-of-options", rev, "--"))
}

// changes lists how a commit differs from another, which is "" for none. Files says which paths the replay has.
func (s source) changes(from, to string, files map[string][]line) []change {
	from = cmp.Or(from, strings.TrimSpace(s.git("hash-object", "-t", "tree", "/dev/null")))
	fields := strings.Split(s.git("diff-tree", "-r", "-z", "--no-renames", from, to), "\x00")
	var changes []change
	for n := 0; n+1 < len(fields); n += 2 {
		entry := strings.Fields(fields[n])
		// Under a folder of their own, and without git's files, they set nothing up.
		c := change{path: "src/" + fields[n+1]}
		text := ""
		if strings.HasPrefix(entry[1], "100") && !strings.HasPrefix(path.Base(c.path), ".git") {
			text = s.git("cat-file", "blob", entry[3])
		}
		c.gone = text == "" || len(text) > maxFileSize || !utf8.ValidString(text) || strings.Contains(text, "\x00")
		c.new = slices.Collect(strings.Lines(text))
		switch {
		case c.gone && files[c.path] == nil:
			continue
		case c.gone:
			c.new = nil
			c.hunks = []hunk{{0, len(files[c.path]), 0, 0}}
		case files[c.path] == nil:
			c.hunks = []hunk{{0, 0, 0, len(c.new)}}
		default:
			c.hunks = parseHunks(s.git("diff", "--no-ext-diff", "--no-textconv", "--no-color", "--text", "--histogram", "-U0", entry[2], entry[3]))
		}
		changes = append(changes, c)
	}
	// A file may give way to a folder of its name.
	slices.SortStableFunc(changes, func(a, b change) int { return min(len(a.new), 1) - min(len(b.new), 1) })
	return changes
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

func parseHunks(diff string) []hunk {
	var hunks []hunk
	for _, match := range hunkHeader.FindAllStringSubmatch(diff, -1) {
		var h hunk
		h.oldStart, h.oldEnd = parseRange(match[1], match[2])
		h.newStart, h.newEnd = parseRange(match[3], match[4])
		hunks = append(hunks, h)
	}
	return hunks
}

func parseRange(first, count string) (start, end int) {
	start, _ = strconv.Atoi(first)
	length, _ := strconv.Atoi(cmp.Or(count, "1"))
	if length > 0 {
		start--
	}
	return start, start + length
}
