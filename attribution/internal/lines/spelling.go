package lines

import (
	"regexp"
	"strings"
	"sync"
)

// spelling is one thing that can be written in two ways, of which formatters choose one.
type spelling struct {
	in dialect
	// signs spare most lines the pattern: a line that it changes has one of them. Without any, every line is tried.
	signs []sign
	// needs, unless it is nil, is a closer test for a pattern whose signs most lines of code have.
	needs   func(key string) bool
	pattern func() *regexp.Regexp
	plain   func(pattern *regexp.Regexp, key string) string
	// oneWay means that formatters only ever go to the plain form, so that the way back is an edit.
	oneWay bool
}

// sign is sought only in the keys that have all its bytes.
type sign struct {
	text  string
	bytes byteSet
}

// rule makes a spelling. Its pattern is compiled at its first use, since hooks must start fast.
func rule(in dialect, signs, pattern string, plain func(*regexp.Regexp, string) string) spelling {
	compile := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	s := spelling{in: in, pattern: compile, plain: plain}
	for text := range strings.FieldsSeq(signs) {
		s.signs = append(s.signs, sign{text, bytesOf(text)})
	}
	return s
}

func needing(test func(key string) bool, s spelling) spelling {
	s.needs = test
	return s
}

func oneWay(s spelling) spelling {
	s.oneWay = true
	return s
}

func becomes(template string) func(*regexp.Regexp, string) string {
	return func(pattern *regexp.Regexp, key string) string { return pattern.ReplaceAllString(key, template) }
}

func through(change func(found string) string) func(*regexp.Regexp, string) string {
	return func(pattern *regexp.Regexp, key string) string { return pattern.ReplaceAllStringFunc(key, change) }
}

// beforeString matches what can stand before the prefix of a Python string.
const beforeString = `(^|[=(,\[{:+%]|\b(?:return|yield|in|if|else|and|or|assert) )`

var spellings = sync.OnceValue(func() []spelling {
	lower := through(strings.ToLower)
	unquoted := through(strings.NewReplacer(`"`, " ", "'", " ").Replace)
	stars := through(strings.NewReplacer("_", "*", " ", "").Replace)
	const exponents = "0E 1E 2E 3E 4E 5E 6E 7E 8E 9E .E 0J 1J 2J 3J 4J 5J 6J 7J 8J 9J 0B 0O"
	return []spelling{
		// Numbers.
		rule(anyDialect, "0x 0X #", `(\b0[xX]|#)[[:xdigit:]]+n?\b`, lower),
		rule(anyDialect, exponents, `\b(0[BO]\d|\d[\d_]*\.?(E[-+]?\d+J?\b|J\b))`, lower),
		rule(anyDialect, "e+ e0 e-0", `\b(\d[\d_]*\.?e)\+?(-?)0*(\d)`, becomes("$1$2$3")),
		oneWay(needing(hasFraction, rule(anyDialect, "0", `(^|[^\w.])(\d*\.\d+?)0+(e-?\d+|[a-zA-Z]*)($|[^\w.])`, becomes("$1$2$3$4")))),
		oneWay(rule(stylesheet, ".0", `(\d)\.0+(\D|$)`, becomes("$1$2"))),
		rule(program, "0. 1. 2. 3. 4. 5. 6. 7. 8. 9.", `(^|[^\w.])(\d+)\.($|[-+*/,;)\]}])`, becomes("$1$2.0$3")),
		rule(anyDialect, "0.", `(^|[^\w.])(0 )*0\.(\d)`, becomes("$1.$3")),
		// Strings.
		rule(anyDialect, `""" '''`, `"""|'''`, becomes(`"`)),
		rule(anyDialect, `u" u' U" U'`, beforeString+`[uU](['"])`, becomes("$1$2")),
		rule(anyDialect, `F" F' B" B' R" R' r" r' b" b' f" f'`, beforeString+`(?i:[bfr]|r[bf]|[bf]r)['"]`, through(plainPrefix)),
		rule(anyDialect, `f" f'`, beforeString+`f("[^"{}]*"|'[^'{}]*')`, becomes("$1$2")),
		rule(anyDialect, `\x \u \U \N`, `\\(x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|N\{[^}]*\})`, lower),
		rule(anyDialect, "''", `(\w)''(\w)`, becomes("$1'$2")),
		// A notebook's cell has its code in a string.
		rule(anyDialect, `\"`, `^".*\\".*"$`, through(strings.NewReplacer(`\"`, "'").Replace)),
		// Brackets that say nothing.
		rule(anyDialect, "class", `^(class \w+)\(\):`, becomes("$1:")),
		rule(anyDialect, "new", `(\bnew [\w.]+)\(\)`, becomes("$1")),
		// HTML and JSX, which spells a space at a line's end as a string.
		rule(anyDialect, "<!", `(?i)<!DOCTYPE html`, lower),
		rule(anyDialect, "/>", `/>`, becomes(">")),
		rule(anyDialect, `{""} {''}`, `(^|[^=])\{(""|'')\}`, becomes("$1 ")),
		rule(markup, "<", `<\w[^<>]*`, unquoted),
		oneWay(rule(markup, "", `</?[A-Z][A-Z\d]*\b|\b[A-Z][A-Z-]*=`, lower)),
		// CSS.
		rule(stylesheet, "[", `\[[\w-]+\W?=[^\]]*\]`, unquoted),
		oneWay(rule(stylesheet, "", `\b\d*[A-Z][A-Z\d]*\b`, lower)),
		// What gofmt -s and rustfmt leave out.
		oneWay(needing(hasElementType, rule(golang, "{", `(^|[{,:])&?(\[\d*\]|\*|map\[\w+\])*[\w.]+(\[[\w.,]+\])?\{`, withoutElementTypes))),
		rule(golang, ":len(", `:len\([\w.]+\)\]`, becomes(":]")),
		rule(golang, "range", `(,_)?:?=range|\bfor _(,_)?=range`, through(plainRange)),
		rule(golang, ")(", `^(func.*\))\(([\w.*\[\]]+)\)\{`, becomes("$1$2{")),
		rule(golang, "//* //+", `^//[*+]`, becomes("//-")),
		rule(golang, "//", `^(//\d+)\)`, becomes("$1.")),
		rule(rust, "=>{ |{", `(=>|\|)\{`, becomes("$1")),
		rule(rust, "vec!", `vec![(\[](.*)[)\]]`, becomes("vec![$1]")),
		rule(rust, `extern"C"`, `extern"C"`, becomes("extern ")),
		// Markdown.
		rule(prose, "~~~ ``", "^~~~+|``+", becomes("`")),
		rule(prose, "--- *** ___", `^(-{3,}|\*{3,}|_[_ ]{2,})$`, becomes("---")),
		rule(prose, `\`, `\\([_*\[\]#<>|])`, becomes("$1")),
		rule(prose, "_", ` ?\b_+|_+\b ?`, stars),
		rule(prose, "[X]", `\[X\]`, lower),
		rule(prose, "* +", `^(>*)[*+]`, becomes("$1-")),
		rule(prose, ". )", `^(>*)\d+[.)](\D)`, becomes("${1}1.$2")),
		rule(prose, "#", `^(#.*[^#])#+$`, becomes("$1")),
		rule(prose, "-| |- |:", `^[-:|]+$`, through(plainTableRule)),
		rule(prose, "|", `^\||\|$`, becomes("")),
	}
})

// plainPrefix spells the letters before a Python string in one case and order.
func plainPrefix(found string) string {
	return strings.NewReplacer("br", "rb", "fr", "rf").Replace(strings.ToLower(found))
}

// withoutElementTypes goes twice, since one brace can end a type and start the next.
func withoutElementTypes(pattern *regexp.Regexp, key string) string {
	key = pattern.ReplaceAllString(key, "$1{")
	if hasElementType(key) {
		key = pattern.ReplaceAllString(key, "$1{")
	}
	return key
}

func plainTableRule(found string) string {
	for strings.Contains(found, "--") {
		found = strings.ReplaceAll(found, "--", "-")
	}
	return found
}

func plainRange(found string) string {
	if strings.HasPrefix(found, "for") {
		return "for range"
	}
	return strings.TrimPrefix(found, ",_")
}

// hasFraction reports whether a digit follows a point.
func hasFraction(key string) bool {
	for i := 1; i < len(key); i++ {
		if key[i-1] == '.' && '0' <= key[i] && key[i] <= '9' {
			return true
		}
	}
	return false
}

// hasElementType reports whether what may be a type stands between the start of an element and a brace.
func hasElementType(key string) bool {
	start := 0
	for i := range len(key) {
		switch c := key[i]; {
		case c == '{' && start != None && start < i:
			return true
		case c == '{' || c == ',' || c == ':':
			start = i + 1
		case !isWord(c) && strings.IndexByte(".[]*&", c) < 0:
			start = None
		}
	}
	return false
}

// byteSet has a bit for each ASCII character. Other bytes share them.
type byteSet [2]uint64

func (s *byteSet) add(c byte) { s[c>>6&1] |= 1 << (c & 63) }

func (s *byteSet) covers(other byteSet) bool { return other[0]&^s[0]|other[1]&^s[1] == 0 }

func bytesOf(key string) (set byteSet) {
	for i := range len(key) {
		set.add(key[i])
	}
	return set
}

func (s *spelling) mayChange(key string, has byteSet, in dialect) bool {
	if s.in&in == 0 {
		return false
	}
	for _, sign := range s.signs {
		if has.covers(sign.bytes) && strings.Contains(key, sign.text) {
			return s.needs == nil || s.needs(key)
		}
	}
	return len(s.signs) == 0
}

// respell returns some lines of a text with one spelling for all that a formatter may spell in another way.
func (d dialect) respell(text Text, start, end int) Text {
	plain := mapKeys(text[start:end], d.respellKey)
	for i := start + 1; i < end && d&prose != 0; i++ {
		title := i - 1
		startsParagraph := title == 0 || !Significant(text[title-1])
		if marks := headingMarks(text[i]); marks != "" && startsParagraph && Significant(text[title]) {
			plain[title-start] = marks + plain[title-start]
			plain[i-start] = ""
		}
	}
	return plain
}

func (d dialect) respellKey(key string) string {
	has := bytesOf(key)
	all := spellings()
	for n := 0; n < len(all) && key != ""; n++ {
		if s := &all[n]; s.mayChange(key, has, d) {
			key = s.plain(s.pattern(), key)
			has = bytesOf(key)
		}
	}
	return key
}

// headingMarks returns the marks that make the same heading as an underline does, or "".
func headingMarks(underline string) string {
	switch {
	case len(underline) < 2 || underline[0] != underline[1]:
		return ""
	case strings.Trim(underline, "=") == "":
		return "#"
	case strings.Trim(underline, "-") == "":
		return "##"
	}
	return ""
}

// goesBack reports whether new lines have a spelling that no formatter would have made of the old ones.
func (d dialect) goesBack(old, new Text) bool {
	for _, s := range spellings() {
		if !s.oneWay {
			continue
		}
		had := s.findAll(old, d)
		for found := range s.findAll(new, d) {
			if !had[found] {
				return true
			}
		}
	}
	return false
}

// findAll returns the places of a text that are not plain, without the signs round them.
func (s *spelling) findAll(text Text, in dialect) map[string]bool {
	all := map[string]bool{}
	for _, key := range text {
		if !s.mayChange(key, bytesOf(key), in) {
			continue
		}
		for _, found := range s.pattern().FindAllString(key, -1) {
			all[strings.TrimFunc(found, isSign)] = true
		}
	}
	return all
}

func isSign(r rune) bool { return r < 0x80 && !isWord(byte(r)) }
