package modeltext

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// reaches reports whether a text can lead to a file that it does not name: it holds the parts
// of the name, or a pattern that matches it, or it lists files. Its strings in any other file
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
	if t.patterns == nil {
		t.patterns = patternsOf(t.raw)
	}
	return slices.ContainsFunc(t.patterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name)
		return matches
	})
}

var opensVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(open|File(Sync)?)\(\w+[^\w'"]|> ?"?\$`) })

// patternsOf returns the patterns of file names in a script. One that lists files, or computes their names, has "*".
func patternsOf(script string) []string {
	listings := []string{
		"find ", "ls-files", "--name-only", "$(ls", "ls |", "xargs", " -rl", "grep -l", "rg -l", " in *;", " in *\n",
		"walk", "listdir", "readdir", "read_dir", "iterdir", "scandir", "get-childitem",
	}
	if containsAny(strings.ToLower(script), listings...) || opensVariable().MatchString(script) {
		return []string{"*"}
	}
	patterns := []string{}
	for word := range strings.FieldsFuncSeq(script, func(r rune) bool { return strings.ContainsRune(" \t\n\"'`;(),=", r) }) {
		if strings.Contains(word, "*") && strings.ContainsAny(word, "./") && !slices.Contains([]string{"/*", "/**", "*/"}, word) {
			patterns = append(patterns, path.Base(word))
		}
	}
	return patterns
}
