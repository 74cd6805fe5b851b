package claude

import (
	"strings"

	"github.com/tidwall/gjson"
)

// withoutContent empties the longer strings of a valid record's members named
// "content". They hold what tools read and wrote, and each Get would go through them again.
func withoutContent(record gjson.Result) gjson.Result {
	const (
		opening  = `content":"`
		shortest = 256
	)
	raw := record.Raw
	var kept strings.Builder
	copied := 0
	for at := 0; ; {
		found := strings.Index(raw[at:], opening)
		if found < 0 {
			break
		}
		isWholeKey := raw[at+found-1] == '"'
		start := at + found + len(opening)
		at = stringEnd(raw, start)
		if isWholeKey && at-start >= shortest {
			kept.WriteString(raw[copied:start])
			copied = at
		}
	}
	if copied > 0 {
		kept.WriteString(raw[copied:])
		record.Raw = kept.String()
	}
	return record
}

// stringEnd returns the place of the closing quote, for an offset within a string of valid JSON.
func stringEnd(raw string, at int) int {
	for {
		at += strings.IndexByte(raw[at:], '"')
		backslashes := 0
		for raw[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at
		}
		at++
	}
}
