// Package pattern runs the JavaScript regular expressions of lessons on Go's
// engine, which never backtracks. Two shapes of negative lookahead are
// supported, X(?!.*Y) and ^(?!.*Y)X, each as a pair of plain expressions.
package pattern

import (
	"regexp"
	"slices"
	"sort"
	"strings"
)

// Source is an expression as a manifest stores it.
type Source struct {
	Source string `json:"source"`
	Flags  string `json:"flags"`
}

// Pattern is a compiled expression.
type Pattern struct {
	branches []compiledBranch
}

type compiledBranch struct {
	want *regexp.Regexp
	// Each veto finds the last place on a line where a lookahead's Y starts.
	leading, trailing []*regexp.Regexp
}

// Compile returns a pattern that is searched for anywhere in a text.
func Compile(source Source) (Pattern, error) { return compile(source, false) }

// Check says why an expression does not compile.
func Check(source Source) error {
	_, err := Compile(source)
	return err
}

// CompileAnchored returns a pattern that must match at the start of a text.
func CompileAnchored(source Source) (Pattern, error) { return compile(source, true) }

func compile(source Source, anchored bool) (Pattern, error) {
	flags, branches, err := parse(source)
	if err != nil {
		return Pattern{}, err
	}
	build := func(before, expression string) *regexp.Regexp {
		if err != nil {
			return nil
		}
		var compiled *regexp.Regexp
		compiled, err = regexp.Compile(flags + before + "(" + expression + ")")
		return compiled
	}
	var p Pattern
	for _, b := range branches {
		var c compiledBranch
		switch {
		case anchored:
			c.want = build(`\A`, b.want)
		case len(b.trailing) > 0:
			// The match that ends last on a line has the best chance of no Y after it.
			c.want = build(".*", b.want)
		default:
			c.want = build("", b.want)
		}
		for _, veto := range b.leading {
			c.leading = append(c.leading, build(".*", veto))
		}
		for _, veto := range b.trailing {
			c.trailing = append(c.trailing, build(".*", veto))
		}
		if err != nil {
			return Pattern{}, err
		}
		if len(c.trailing) > 0 {
			c.want.Longest()
		}
		p.branches = append(p.branches, c)
	}
	return p, nil
}

// Match reports whether the pattern is found. The zero Pattern never is.
func (p Pattern) Match(text string) bool {
	return slices.ContainsFunc(p.branches, func(b compiledBranch) bool { return b.match(text) })
}

func (b compiledBranch) match(text string) bool {
	if followed(text, starts(b.leading, text), 0) {
		return false
	}
	if len(b.trailing) == 0 {
		return b.want.MatchString(text)
	}
	vetoes := starts(b.trailing, text)
	return slices.ContainsFunc(b.want.FindAllStringIndex(text, -1), func(span []int) bool {
		return !followed(text, vetoes, span[1])
	})
}

func starts(vetoes []*regexp.Regexp, text string) []int {
	var places []int
	for _, veto := range vetoes {
		for _, span := range veto.FindAllStringSubmatchIndex(text, -1) {
			places = append(places, span[2])
		}
	}
	slices.Sort(places)
	return places
}

// followed reports whether one of the sorted places lies at or after from, on the same line.
func followed(text string, places []int, from int) bool {
	next := sort.SearchInts(places, from)
	return next < len(places) && !strings.Contains(text[from:places[next]], "\n")
}

const regexMarks = `\^$|+()[]{}`

// isGlob reports whether a path pattern is a glob, and not an expression already.
func isGlob(path string) bool { return !strings.ContainsAny(path, regexMarks) }

// FromPath turns a path pattern into an unanchored expression.
func FromPath(path string) string {
	if !isGlob(path) {
		return path
	}
	return strings.NewReplacer(".", `\.`, "**", ".*", "*", "[^/]*", "?", ".").Replace(path)
}

// Literal returns the expression that finds a text as whole words.
func Literal(text string) string {
	expression := regexp.QuoteMeta(text)
	if text != "" && isWord(rune(text[0])) {
		expression = `\b` + expression
	}
	if text != "" && isWord(rune(text[len(text)-1])) {
		expression += `\b`
	}
	return expression
}

// IsBareWord reports whether an expression has only word characters and hyphens.
func IsBareWord(expression string) bool {
	return expression != "" && !strings.ContainsFunc(expression, func(r rune) bool { return r != '-' && !isWord(r) })
}

func isWord(r rune) bool {
	return r == '_' || ('0' <= r && r <= '9') || ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z')
}
