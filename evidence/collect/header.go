package collect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/tracecore/stream"
)

// header holds the keys of a capture. Models write it, so it is read more
// loosely than YAML: a value is the rest of its line, colons and all.
type header map[string]string

// splitCapture cuts text after the header's closing line. Without one, all is body.
func splitCapture(text string) (front, body string) {
	offset, opened := 0, false
	for line := range strings.Lines(withLineFeeds(text)) {
		offset += len(line)
		switch trimmed := strings.TrimRight(strings.TrimLeft(line, "\uFEFF"), " \t\r\n"); {
		case trimmed == "---" && opened:
			return text[:offset], text[offset:]
		case trimmed == "---":
			opened = true
		case trimmed != "" && !opened:
			return "", text
		}
	}
	return "", text
}

// withLineFeeds makes a lone carriage return end its line. Offsets stay the same.
func withLineFeeds(text string) string {
	return strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(text)
}

func parseHeader(text string) header {
	fields := map[string][]string{}
	var key string
	for line := range strings.Lines(strings.TrimLeft(withLineFeeds(text), "\uFEFF")) {
		trimmed := strings.TrimSpace(line)
		if key != "" && (trimmed == "" || line[0] == ' ' || line[0] == '\t') {
			fields[key] = append(fields[key], trimmed)
			continue
		}
		name, value, found := strings.Cut(trimmed, ":")
		key = ""
		if found {
			key = strings.ToLower(strings.TrimSpace(name))
			fields[key] = []string{strings.TrimSpace(value)}
		}
	}
	parsed := header{}
	for key, lines := range fields {
		parsed[key] = joinValue(lines)
	}
	return parsed
}

func joinValue(lines []string) string {
	switch strings.TrimRight(lines[0], "+-") {
	case "|":
		return strings.TrimSpace(strings.Join(lines[1:], "\n"))
	case ">":
		lines = lines[1:]
	}
	value := strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), " ")
	if len(value) < 2 || value[0] != value[len(value)-1] {
		return value
	}
	inner := value[1 : len(value)-1]
	switch value[0] {
	case '\'':
		return strings.ReplaceAll(inner, "''", "'")
	case '"':
		if unquoted, err := strconv.Unquote(value); err == nil {
			return unquoted
		}
		if !strings.Contains(inner, `"`) {
			return inner
		}
	}
	return value
}

// describe leaves the title and description whole. They are cut after
// redaction, which would not recognise half a secret.
func (h header) describe(material *stream.Material) {
	material.Kind = kindText
	if kind := strings.ToLower(h["kind"]); slices.Contains([]string{"ticket", kindDocument, kindImage}, kind) {
		material.Kind = kind
	}
	if role := strings.ToLower(h["role"]); slices.Contains([]string{"task", "spec", "plan", "reference"}, role) {
		material.Role = role
	}
	material.Title = h["title"]
	material.Description = h["description"]
	material.URI = h["uri"]
}
