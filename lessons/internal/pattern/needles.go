package pattern

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// Needles returns lower-case texts, one of which every match holds. Looking
// for them spares a hook from compiling nearly every expression. The list is
// [""] when there is no such text, and empty when the expression is invalid.
func Needles(source Source) []string {
	_, branches, err := parse(source)
	if err != nil {
		return nil
	}
	var needles []string
	for _, b := range branches {
		tree, _ := syntax.Parse(b.want, syntax.Perl) // parse has checked it
		needles = append(needles, required(tree)...)
	}
	return needles
}

func required(tree *syntax.Regexp) []string {
	best := []string{""}
	switch tree.Op {
	case syntax.OpLiteral:
		// Beyond ASCII, lowering a text and folding its case disagree.
		if !slices.ContainsFunc(tree.Rune, func(r rune) bool { return r > unicode.MaxASCII || r < ' ' }) {
			return []string{strings.ToLower(string(tree.Rune))}
		}
	case syntax.OpAlternate:
		var all []string
		for _, sub := range tree.Sub {
			all = append(all, required(sub)...)
		}
		return all
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, sub := range tree.Sub {
			// On a tie the later text wins: a subcommand is rarer than its program.
			if needles := required(sub); shortest(needles) >= shortest(best) {
				best = needles
			}
		}
	}
	return best
}

func shortest(needles []string) int {
	return len(slices.MinFunc(needles, func(a, b string) int { return len(a) - len(b) }))
}
