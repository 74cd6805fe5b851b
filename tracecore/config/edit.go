package config

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/trace/trace/tracecore/files"
)

// Set returns the file's content with key set to a string, bool or int, or
// removed for nil. Every other line stays as it is, and so does a key that
// already has the value.
func Set(data []byte, key string, value any) ([]byte, error) {
	root, err := parseMapping(data)
	if err != nil {
		return nil, err
	}
	text := files.TrimBOM(data)
	eol := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		eol = "\r\n"
	}
	lines := slices.Collect(strings.Lines(string(text)))
	start, end, old := locate(root, key, lines)
	if (old == nil && value == nil) || (old != nil && value != nil && old.Value == fmt.Sprint(value)) {
		return data, nil
	}
	if root.Style == yaml.FlowStyle {
		return nil, fmt.Errorf("line %d: cannot edit a mapping in braces: write one key a line", root.Line)
	}
	var replacement []string
	if value != nil {
		encoded, err := yaml.Marshal(value)
		if err != nil || bytes.Count(encoded, []byte("\n")) > 1 {
			return nil, fmt.Errorf("%s must fit on one line", key)
		}
		line := strings.Repeat(" ", max(root.Column-1, 0)) + key + ": " + strings.TrimSpace(string(encoded))
		if old != nil && old.LineComment != "" {
			line += " " + strings.TrimSpace(old.LineComment)
		}
		replacement = []string{line + eol}
		if start > 0 && !strings.HasSuffix(lines[start-1], "\n") {
			lines[start-1] += eol
		}
	}
	edited := []byte(string(data[:len(data)-len(text)]) + strings.Join(slices.Replace(lines, start, end, replacement...), ""))
	if !holds(edited, key, value) {
		return nil, fmt.Errorf("cannot set %s safely: edit the file by hand", key)
	}
	return edited, nil
}

// holds checks an edit by reading it back, since YAML has more forms than lines show.
func holds(data []byte, key string, value any) bool {
	root, err := parseMapping(data)
	if err != nil {
		return false
	}
	var values []string
	for i := 0; i+1 < len(root.Content); i += 2 {
		if root.Content[i].Value == key {
			values = append(values, root.Content[i+1].Value)
		}
	}
	return (value == nil && values == nil) || slices.Equal(values, []string{fmt.Sprint(value)})
}

// locate returns the lines of a key, or the place for a new one: the end of the first document.
func locate(root *yaml.Node, key string, lines []string) (start, end int, value *yaml.Node) {
	for i := 0; i+1 < len(root.Content); i += 2 {
		if name := root.Content[i]; name.Value == key && name.Line <= len(lines) {
			end = name.Line
			for end < len(lines) && continues(lines[end], name.Column) {
				end++
			}
			return name.Line - 1, end, root.Content[i+1]
		}
	}
	end = len(lines)
	for i := root.Line; root.Line > 0 && i < end; i++ {
		if marker := strings.TrimRight(lines[i], " \r\n"); marker == "---" || marker == "..." {
			end = i
		}
	}
	return end, end, nil
}

func continues(line string, keyColumn int) bool {
	text := strings.TrimLeft(line, " ")
	return len(line)-len(text) >= keyColumn && strings.TrimSpace(text) != "" && text[0] != '#'
}
