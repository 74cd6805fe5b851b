// Package intake turns what people type and import into lessons.
package intake

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/pattern"
	"github.com/trace/trace/lessons/internal/text"
)

// Draft is a JSON object that sets some fields of a lesson.
type Draft map[string]json.RawMessage

// bookkeeping lists the keys of exported lessons that the store decides for itself.
const bookkeeping = "version id slug status source sourceSessionIds occurrenceCount sessionCount projectCount contentHash " +
	"createdAt updatedAt reviewedAt archivedAt archiveReason needsReview team file fired effect evidence"

// ParseDraft reads one JSON object.
func ParseDraft(value json.RawMessage) (Draft, error) {
	var draft Draft
	if json.Unmarshal(value, &draft) != nil || draft == nil {
		return nil, errors.New(`expected a JSON object, such as {"summary": "..."}`)
	}
	return draft, nil
}

// Lesson returns the new lesson that the draft describes, with every reason to refuse it.
func (d Draft) Lesson() (lesson.Lesson, lesson.Faults) {
	l := lesson.New()
	l.Source = lesson.FromJSON
	content := maps.Clone(d)
	maps.DeleteFunc(content, func(key string, _ json.RawMessage) bool { return slices.Contains(strings.Fields(bookkeeping), key) })
	faults := content.Apply(&l)
	if l.Confidence < lesson.Trusted {
		l.Status = lesson.Reviewed
	}
	// An exported lesson that was not in use stays out of use.
	if status := l.Status; json.Unmarshal(d["status"], &status) == nil && status != lesson.Active {
		l.Status = status
	}
	return l, append(faults, l.Validate()...)
}

// Apply changes a lesson's content, and lists the keys that it cannot use.
func (d Draft) Apply(l *lesson.Lesson) (faults lesson.Faults) {
	before := *l
	for _, key := range slices.Sorted(maps.Keys(d)) {
		err := set(l, key, d[key])
		faults.If(err != nil, "%q %v", key, err)
	}
	reworded := before.Summary != l.Summary || before.Problem != l.Problem || before.Solution != l.Solution
	if reworded && d["message"] == nil {
		l.Message = ""
	}
	switch given := d["commandPatterns"] != nil; {
	case d["trigger"] != nil && l.Trigger != "" && (!given || len(l.CommandPatterns) == 0):
		l.CommandPatterns = []string{pattern.Literal(strings.ReplaceAll(l.Trigger, "\u00a0", " "))}
	case given && d["trigger"] == nil:
		l.Trigger = ""
	}
	l.CommandPatterns = slices.Clone(l.CommandPatterns)
	for i, expression := range l.CommandPatterns {
		if pattern.IsBareWord(expression) {
			l.CommandPatterns[i] = pattern.Literal(expression)
		}
	}
	return faults
}

func set(l *lesson.Lesson, key string, value json.RawMessage) error {
	texts := map[string]*string{
		"type": &l.Type, "summary": &l.Summary, "problem": &l.Problem, "mistake": &l.Problem,
		"solution": &l.Solution, "fix": &l.Solution, "remediation": &l.Solution, "message": &l.Message,
		"trigger": &l.Trigger, "scope": &l.Scope, "commandMatchTarget": &l.CommandMatchTarget,
	}
	if field := texts[key]; field != nil {
		if key != "type" {
			*field = "" // what null means
		}
		err := decode(value, field, "text")
		*field = strings.TrimSpace(strings.ReplaceAll(*field, "\r\n", "\n"))
		return err
	}
	alone := func(s string) []string { return []string{s} }
	switch key {
	case "tool", "toolNames":
		err := decodeList(value, &l.ToolNames, text.List)
		respell(l.ToolNames)
		return err
	case "tags":
		return decodeList(value, &l.Tags, text.List)
	case "commandPatterns":
		return decodeList(value, &l.CommandPatterns, alone)
	case "pathPatterns":
		return decodeList(value, &l.PathPatterns, alone)
	case "modelPatterns":
		return decodeList(value, &l.ModelPatterns, alone)
	case "priority":
		number := float64(l.Priority)
		if json.Unmarshal(value, &number) != nil || number != float64(int(number)) {
			return errors.New("must be a whole number, without quotes")
		}
		l.Priority = int(number)
		return nil
	case "confidence":
		return decode(value, &l.Confidence, "a number, without quotes")
	case "requires":
		return decode(value, &l.Requires, "a descriptor or a list of them")
	case "duplicatedBy":
		l.DuplicatedBy = nil
		return decode(value, &l.DuplicatedBy, "a descriptor")
	}
	return errors.New("is not a field that can be set: see `add --help`")
}

func decode(value json.RawMessage, field any, expected string) error {
	if json.Unmarshal(value, field) != nil {
		return fmt.Errorf("must be %s", expected)
	}
	return nil
}

func decodeList(value json.RawMessage, field *[]string, split func(string) []string) error {
	*field = nil
	var one string
	if json.Unmarshal(value, &one) != nil {
		if err := decode(value, field, "text or a list of texts"); err != nil {
			return err
		}
	} else if one != "" {
		*field = split(one)
	}
	if strings.Contains(strings.Join(*field, ""), "\b") {
		return errors.New(`holds a backspace: in JSON, a word boundary is written \\b`)
	}
	return nil
}

// respell mends the case of a well-known tool, as "bash" would match in few agents.
func respell(tools []string) {
	for i, tool := range tools {
		for known := range strings.FieldsSeq("Bash Read Edit Write Glob Grep Agent Skill WebFetch WebSearch") {
			if strings.EqualFold(strings.TrimSpace(tool), known) {
				tools[i] = known
			}
		}
	}
}
