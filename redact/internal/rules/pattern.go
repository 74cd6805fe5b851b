package rules

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// Pieces that gitleaks' generator puts in most patterns, and our wider endings.
const (
	namePrefix = `[\w.-]{0,50}?`
	stockEnd   = `(?:[\x60'"\s;]|\\[nr]|$)`
	tokenEnd   = `(?:[^A-Za-z0-9+(]|$)`
	valueEnd   = `(?:[\x60'"\s;,&)\]}<>|\x1b]|[^\x00-\x7f]|\\[nrt"]|$)`
)

// widen lets punctuation follow a secret.
func widen(pattern string) string {
	if strings.Contains(pattern, namePrefix) {
		return strings.ReplaceAll(pattern, stockEnd, valueEnd)
	}
	if token, ok := strings.CutSuffix(pattern, `)\b`); ok {
		return token + `)(?:\b|_)`
	}
	return strings.ReplaceAll(pattern, stockEnd, tokenEnd)
}

// startsWithKeyword reports whether every match of the pattern starts with one of the keywords.
func startsWithKeyword(pattern string, keywords []string) bool {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return false
	}
	return !slices.ContainsFunc(openings(tree), func(o opening) bool {
		return !slices.ContainsFunc(keywords, func(word string) bool { return strings.HasPrefix(o.text, word) })
	})
}

// opening is a lower-case literal that a match can start with. It is whole if it is all of that match.
type opening struct {
	text  string
	whole bool
}

// maxOpenings stops the list from multiplying.
const maxOpenings = 64

func openings(re *syntax.Regexp) []opening {
	switch re.Op {
	case syntax.OpLiteral:
		return []opening{{strings.ToLower(string(re.Rune)), true}}
	case syntax.OpEmptyMatch, syntax.OpWordBoundary:
		return []opening{{"", true}}
	case syntax.OpCapture:
		return openings(re.Sub[0])
	case syntax.OpQuest:
		return append(openings(re.Sub[0]), opening{"", true})
	case syntax.OpCharClass:
		return classOpenings(re.Rune)
	case syntax.OpAlternate:
		var all []opening
		for _, sub := range re.Sub {
			all = append(all, openings(sub)...)
		}
		return all
	case syntax.OpConcat:
		return concatOpenings(re.Sub)
	default:
		return []opening{{}}
	}
}

func classOpenings(ranges []rune) []opening {
	const maxClass = 6
	var all []opening
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= ranges[i+1]; r++ {
			if len(all) == maxClass {
				return []opening{{}}
			}
			all = append(all, opening{strings.ToLower(string(r)), true})
		}
	}
	return all
}

func concatOpenings(parts []*syntax.Regexp) []opening {
	all := []opening{{"", true}}
	for _, part := range parts {
		var longer []opening
		for _, head := range all {
			if !head.whole || len(all) > maxOpenings {
				longer = append(longer, opening{text: head.text})
				continue
			}
			for _, tail := range openings(part) {
				longer = append(longer, opening{head.text + tail.text, tail.whole})
			}
		}
		all = longer
	}
	return all
}
