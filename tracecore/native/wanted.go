package native

import (
	"bytes"
	"context"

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
