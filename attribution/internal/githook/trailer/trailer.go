// Package trailer is the Chainloop-Trace-Sessions lines of a commit message.
package trailer

import (
	"slices"
	"strings"
)

const (
	key      = "Chainloop-Trace-Sessions:"
	scissors = " ------------------------ >8 ------------------------"
	// width is the narrowest limit that checks of commit messages commonly set.
	width = 72
)

// Sessions returns the ids on every line that starts with the key.
func Sessions(message string) []string {
	var ids []string
	for line := range strings.Lines(message) {
		if list, ok := strings.CutPrefix(line, key); ok {
			for id := range strings.SplitSeq(list, ",") {
				id = strings.TrimSpace(id)
				if id != "" {
					ids = append(ids, id)
				}
			}
		}
	}
	return ids
}

// Style says what git will strip from a message.
type Style struct {
	// Comment starts the lines that git drops. It is "" when git drops none.
	Comment string
	// Template is the text that git refuses to commit unchanged.
	Template string
}

// Add returns the message with a trailer that names its own sessions and
// the given ones. A message that makes git abort the commit is left alone.
func Add(message string, sessions []string, style Style) string {
	body, tail := style.split(message)
	said := style.said(body)
	template, _ := style.split(style.Template)
	if len(sessions) == 0 || len(said) == 0 || slices.Equal(said, style.said(template)) {
		return message
	}
	ids := slices.Concat(Sessions(strings.Join(body, "\n")), sessions)
	slices.Sort(ids)
	body = slices.DeleteFunc(body, func(line string) bool { return strings.HasPrefix(line, key) })
	for len(body) > 0 && strings.TrimSpace(body[len(body)-1]) == "" {
		body = body[:len(body)-1]
	}
	if !style.endsInTrailers(body) {
		body = append(body, "")
	}
	body = append(body, wrap(slices.Compact(ids))...)
	return strings.TrimSuffix(strings.Join(append(body, tail...), "\n"), "\n") + "\n"
}

// wrap repeats the key on as many lines as the ids need.
func wrap(ids []string) []string {
	var lines []string
	for _, id := range ids {
		last := len(lines) - 1
		if last >= 0 && len(lines[last]+", "+id) <= width {
			lines[last] += ", " + id
		} else {
			lines = append(lines, key+" "+id)
		}
	}
	return lines
}

func (s Style) isComment(line string) bool {
	return s.Comment != "" && strings.HasPrefix(line, s.Comment)
}

// split cuts off the closing comments, and the scissors with all below them.
func (s Style) split(message string) (body, tail []string) {
	all := strings.Split(message, "\n")
	end := slices.IndexFunc(all, func(line string) bool {
		return s.isComment(line) && strings.HasSuffix(strings.TrimSpace(line), scissors)
	})
	if end < 0 {
		end = len(all)
	}
	for end > 0 && (strings.TrimSpace(all[end-1]) == "" || s.isComment(all[end-1])) {
		end--
	}
	return slices.Clone(all[:end]), all[end:]
}

// said returns the lines that make a message count as not empty.
func (s Style) said(body []string) []string {
	var said []string
	for _, line := range body {
		if text := strings.TrimSpace(line); text != "" && !s.isComment(line) && !strings.HasPrefix(line, "Signed-off-by: ") && !strings.HasPrefix(line, key) {
			said = append(said, text)
		}
	}
	return said
}

func (s Style) endsInTrailers(body []string) bool {
	for n, line := range slices.Backward(body) {
		name, _, isField := strings.Cut(line, ": ")
		switch {
		case strings.TrimSpace(line) == "":
			return len(s.said(body[:n])) > 0
		case s.isComment(line) || strings.HasPrefix(line, "(cherry picked from commit "):
		case line[0] == ' ' && n > 0 && strings.TrimSpace(body[n-1]) != "":
		case !isField || name == "" || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789-") != "":
			return false
		}
	}
	return false
}
