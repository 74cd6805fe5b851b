package modeltext

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/trace/trace/attribution/internal/lines"
)

const maxTemplates = 512

// placeholder matches what a script fills in: $name, ${name}, $(command), {name}, %s and "+name+".
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$\(\(?[^()]*\)?\)|[$#]?\{[\w.\[\]()'"!:+*/% -]*\}|\$\$?\w+|%[-\d.]*[sdvqfr]`)
})

// concatenation matches a value between two strings.
var concatenation = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`['"] *\+ *[\w.()\[\]]+ *\+ *['"]`)
})

// template is a line of data with placeholders: the fixed parts around them.
type template []string

// templatesOf also looks inside data, which may be a script that the command writes and then runs.
func templatesOf(script string, depth int) []template {
	var found []template
	for _, part := range scan(concatenation().ReplaceAllString(script, "{}")) {
		if !part.data || !strings.ContainsAny(part.text, "${%") {
			continue
		}
		for line := range strings.Lines(unescape(part.text)) {
			if t, ok := newTemplate(line); ok {
				found = append(found, t)
			}
		}
		if depth > 0 {
			found = append(found, templatesOf(part.text, depth-1)...)
		}
	}
	return found[:min(len(found), maxTemplates)]
}

func newTemplate(line string) (template, bool) {
	parts := placeholder().Split(line, -1)
	for n, part := range parts {
		parts[n] = fixed(strings.Join(lines.Split([]byte(part)), ""))
	}
	return parts, len(parts) > 1 && strings.Join(parts, "") != ""
}

// fixed leaves out the signs that quoting or a formatter adds and takes away.
func fixed(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if strings.ContainsRune(`\'",;{}`, r) {
			return -1
		}
		return r
	}, text))
}

// values returns what stands in a line in place of the placeholders, if the line fits.
func (t template) values(line string) ([]string, bool) {
	rest, starts := strings.CutPrefix(line, t[0])
	rest, ends := strings.CutSuffix(rest, t[len(t)-1])
	if !starts || !ends {
		return nil, false
	}
	var values []string
	for _, part := range t[1 : len(t)-1] {
		value, after, found := strings.Cut(rest, part)
		if !found {
			return nil, false
		}
		values = append(values, value)
		rest = after
	}
	return append(values, rest), true
}

// fills tells whether a line is a template filled with numbers or with the text's own words.
func (t *text) fills(key string) proof {
	line := fixed(key)
	foreign := func(value string) bool {
		list := slices.DeleteFunc(words(value), isNumber)
		return len(list) > 0 && !t.holds(list, false)
	}
	best := none
	for _, candidate := range t.templates {
		values, fits := candidate.values(line)
		if !fits || slices.ContainsFunc(values, foreign) {
			continue
		}
		if slices.ContainsFunc(candidate, lines.Significant) {
			return strong
		}
		best = weak // Many lines fit "$name = $value".
	}
	return best
}
