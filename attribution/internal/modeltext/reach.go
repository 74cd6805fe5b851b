package modeltext

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/trace/trace/attribution/internal/lines"
)

// reaches reports whether a text can lead to a file that it does not name: it holds the parts
// of the name, or it finds files by itself. Its strings in any other file
// may be a person's, saved meanwhile.
func (t *text) reaches(name string) bool {
	stem := strings.TrimSuffix(name, path.Ext(name))
	parts := slices.DeleteFunc(words(stem), isNumber)
	if len(parts) == 0 {
		parts = words(path.Ext(name))
	}
	isForeign := func(part string) bool { return len(t.places[part]) == 0 }
	if !slices.ContainsFunc(parts, isForeign) {
		return true
	}
	return t.findsFiles
}

// selects reports whether a text has a pattern for a file's name.
func (t *text) selects(name string) bool {
	if t.patterns == nil {
		t.patterns = patternsOf(t.raw)
	}
	return slices.ContainsFunc(t.patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

var opensVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(open|File(Sync)?)\(\w+[^\w'"]|> ?"?\$`) })

// findsFiles reports whether a script lists files, or computes their names.
func findsFiles(script string) bool {
	listings := []string{
		"find ", "ls-files", "--name-only", "$(ls", "ls |", "xargs", " -rl", "grep -l", "rg -l", " in *;", " in *\n", "/* ", "/*\n", "/*'", `/*"`,
		"walk", "listdir", "readdir", "read_dir", "iterdir", "scandir", "get-childitem",
	}
	return containsAny(strings.ToLower(script), listings...) || opensVariable().MatchString(script)
}

// patternsOf returns the patterns of file names in a script that have more than stars.
func patternsOf(script string) []string {
	patterns := []string{}
	for word := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune(" \t\n\"'`;(),=", r) }) {
		pattern := path.Base(word)
		if strings.Contains(pattern, "*") && strings.ContainsAny(word, "./") && lines.Significant(pattern) {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}
