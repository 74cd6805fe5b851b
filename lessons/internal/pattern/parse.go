package pattern

import (
	"errors"
	"fmt"
	"iter"
	"regexp/syntax"
	"strings"
)

const maxLength = 1000

var errLookaround = errors.New("the only lookaround allowed is (?!.*Y), at the end or after a leading ^")

// branch is one top-level alternative, with the Y of each of its lookaheads.
type branch struct {
	want              string
	leading, trailing []string
}

// parse returns the flags in Go's spelling, and branches whose parts are all valid.
func parse(source Source) (flags string, branches []branch, err error) {
	expression, flags := splitFlags(source)
	if strings.TrimSpace(expression) == "" {
		return "", nil, errors.New("it is empty")
	}
	if len(expression) > maxLength {
		return "", nil, fmt.Errorf("it is longer than %d bytes", maxLength)
	}
	expression = translate(expression)
	if !strings.Contains(expression, "(?!") {
		return flags, []branch{{want: expression}}, check(expression)
	}
	for _, alternative := range alternatives(expression) {
		b, err := parseBranch(alternative)
		if err != nil {
			return "", nil, err
		}
		branches = append(branches, b)
	}
	return flags, branches, nil
}

// splitFlags also reads a leading group such as (?i), which is how a lesson file spells flags.
func splitFlags(source Source) (expression, flags string) {
	expression = source.Source
	for _, flag := range "ims" {
		if strings.ContainsRune(source.Flags, flag) {
			flags += "(?" + string(flag) + ")"
		}
	}
	if rest, ok := strings.CutPrefix(expression, "(?"); ok {
		if inline, rest, ok := strings.Cut(rest, ")"); ok && inline != "" && strings.Trim(inline, "ims-") == "" {
			return rest, flags + "(?" + inline + ")"
		}
	}
	return expression, flags
}

// translate respells the two JavaScript forms that Go lacks: \uXXXX and [^].
func translate(expression string) string {
	var out strings.Builder
	for rest := expression; rest != ""; {
		size := 1
		switch {
		case strings.HasPrefix(rest, `\u`) && len(rest) >= 6:
			out.WriteString(`\x{` + rest[2:6] + `}`)
			size = 6
		case rest[0] == '\\' && len(rest) >= 2:
			out.WriteString(rest[:2])
			size = 2
		case strings.HasPrefix(rest, "[^]"):
			out.WriteString(`[\s\S]`)
			size = 3
		default:
			out.WriteByte(rest[0])
		}
		rest = rest[size:]
	}
	return out.String()
}

func check(expression string) error {
	_, err := syntax.Parse(expression, syntax.Perl)
	var fault *syntax.Error
	if !errors.As(err, &fault) {
		return err
	}
	for _, opening := range []string{"(?!", "(?=", "(?<=", "(?<!"} {
		if strings.HasPrefix(fault.Expr, opening) {
			return errLookaround
		}
	}
	return fmt.Errorf("%s in %s", fault.Code, fault.Expr)
}

// topLevel yields the span of each outermost group, and of each | outside any.
func topLevel(expression string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		depth, start, inClass := 0, 0, false
		for i := 0; i < len(expression); i++ {
			switch c := expression[i]; {
			case c == '\\':
				i++
			case inClass:
				inClass = c != ']'
			case c == '[':
				inClass = true
			case c == '(':
				depth++
				if depth == 1 {
					start = i
				}
			case c == ')':
				depth--
				if depth == 0 && !yield(start, i+1) {
					return
				}
			case c == '|' && depth == 0 && !yield(i, i+1):
				return
			}
		}
	}
}

func alternatives(expression string) []string {
	var parts []string
	from := 0
	for start, end := range topLevel(expression) {
		if expression[start] == '|' {
			parts = append(parts, expression[from:start])
			from = end
		}
	}
	return append(parts, expression[from:])
}

func parseBranch(expression string) (branch, error) {
	var b branch
	from := 0
	for start, end := range topLevel(expression) {
		inner, ok := strings.CutPrefix(expression[start:end-1], "(?!")
		if !ok {
			continue
		}
		if start > from && len(b.trailing) > 0 {
			return b, errLookaround
		}
		b.want += expression[from:start]
		from = end
		for _, alternative := range alternatives(inner) {
			veto, ok := strings.CutPrefix(alternative, ".*")
			if !ok {
				return b, errLookaround
			}
			veto = strings.TrimPrefix(veto, "?")
			if err := check(veto); err != nil {
				return b, err
			}
			if b.want == "^" {
				b.leading = append(b.leading, veto)
			} else {
				b.trailing = append(b.trailing, veto)
			}
		}
	}
	rest := expression[from:]
	quantified := from > 0 && strings.IndexAny(rest, "*+?{") == 0
	if quantified || (len(b.trailing) > 0 && (rest != "" || b.want == "")) {
		return b, errLookaround
	}
	b.want += rest
	return b, check(b.want)
}
