package native

import (
	"bytes"
	"context"
	"slices"

	"github.com/trace/trace/tracecore/agent"
	"github.com/tidwall/gjson"
)

// EachWanted is [Each] for a reader that needs few of the records, and can
// tell them by their bytes. The other lines are not parsed, and none costs a warning.
func EachWanted(ctx context.Context, source agent.Source, wanted func(line []byte) bool, visit Visit) error {
	parse := func(line []byte) ([]byte, gjson.Result, error) {
		if !wanted(line) {
			return nil, gjson.Result{}, nil
		}
		return parseLine(line)
	}
	return each(ctx, source, &agent.Summary{}, func(line []byte, record gjson.Result) error {
		if line == nil {
			return nil
		}
		return visit(line, record)
	}, parse)
}

// Holding returns a test of whether a line holds any of some texts.
// It is fastest if each starts with a rare byte, which a quote is not.
func Holding(texts ...string) func(line []byte) bool {
	return func(line []byte) bool {
		for _, text := range texts {
			if bytes.Contains(line, []byte(text)) {
				return true
			}
		}
		return false
	}
}

// Members returns some members of an object by name. It makes one pass, where each Get would make its own.
func Members(object gjson.Result, names ...string) map[string]gjson.Result {
	found := make(map[string]gjson.Result, 8) // A constant size lets the map stay on the caller's stack.
	fillMembers(found, object, names)
	return found
}

func fillMembers(found map[string]gjson.Result, object gjson.Result, names []string) {
	for key, value := range object.All() {
		if slices.Contains(names, key.Str) {
			found[key.Str] = value
		}
		if len(found) == len(names) {
			return
		}
	}
}
