package mine

import (
	"strings"

	"github.com/trace/trace/lessons/internal/text"
)

// tag is one #lesson block.
type tag struct {
	tool, trigger, problem, solution, scope string
	tags                                    []string
}

// parseTags returns the complete blocks of a text, and the problems that its cancel blocks name.
func parseTags(said string) (tags []tag, cancels []string) {
	if !strings.Contains(said, "#lesson") {
		return nil, nil
	}
	var fields map[string]string
	var opened string
	for line := range strings.Lines(said) {
		line = strings.TrimSpace(line)
		switch marker := strings.Trim(line, "`"); {
		case strings.HasSuffix(marker, "#lesson"):
			fields = map[string]string{}
			opened = "lesson"
		case strings.HasSuffix(marker, "#lesson:cancel"):
			fields = map[string]string{}
			opened = "lesson:cancel"
		case fields == nil:
		case marker == "#/"+opened:
			if fields["problem"] != "" && opened != "lesson" {
				cancels = append(cancels, fields["problem"])
			} else if fields["problem"] != "" && fields["solution"] != "" {
				tags = append(tags, tag{
					tool: fields["tool"], trigger: fields["trigger"], problem: fields["problem"],
					solution: fields["solution"], scope: fields["scope"], tags: text.List(fields["tags"]),
				})
			}
			fields = nil
		default:
			if key, value, ok := strings.Cut(line, ":"); ok {
				fields[fieldName(key)] = strings.TrimSpace(value)
			}
		}
	}
	return tags, cancels
}

func fieldName(key string) string {
	key = strings.ToLower(strings.TrimSpace(key))
	switch key {
	case "mistake":
		return "problem"
	case "fix", "remediation":
		return "solution"
	}
	return key
}
