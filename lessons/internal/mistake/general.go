package mistake

import (
	"slices"
	"strings"
)

// particulars are the names, numbers and paths in a message.
var particulars = lazy("`[^`]*`|'[^']*'|\"[^\"]*\"|/?\\b\\w+(?:[./_-]\\w+)+\\b|\\b\\d+\\b|\\b[A-Za-z][a-z]+[A-Z]\\w*")

// Generalised takes the names of one task out of a problem. What every sighting's problem has is no such name.
func Generalised(problem string, all []string) string {
	general := particulars().ReplaceAllStringFunc(problem, func(part string) string {
		if slices.ContainsFunc(all, func(other string) bool { return !strings.Contains(other, part) }) {
			return "…"
		}
		return part
	})
	return strings.ReplaceAll(general, "….", "…")
}
