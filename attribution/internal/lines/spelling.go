package lines

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// spelling is one thing that can be written in two ways, of which formatters choose one.
type spelling struct {
	// signs spare most lines the pattern: a line that it changes has one of them.
	signs   []string
	pattern *regexp.Regexp
	plain   func(found string) string
}

// spellings are compiled at their first use, since hooks must start fast.
var spellings = sync.OnceValue(func() []spelling {
	replacing := func(oldAndNew ...string) func(string) string { return strings.NewReplacer(oldAndNew...).Replace }
	emphasis := func(found string) string {
		words := strings.Trim(found, "_")
		stars := strings.Repeat("*", (len(found)-len(words))/2)
		return stars + words + stars
	}
	return []spelling{
		{[]string{"0x", "0X", "#"}, regexp.MustCompile(`(\b0[xX]|#)[[:xdigit:]]{2,}\b`), strings.ToLower},
		{[]string{"0."}, regexp.MustCompile(`(^|[^\w.])0\.\d`), replacing("0.", ".")},
		{[]string{"<!DOCTYPE"}, regexp.MustCompile(`<!DOCTYPE`), strings.ToLower},
		{[]string{"/>"}, regexp.MustCompile(`/>`), replacing("/", "")},
		// JSX spells a space at a line's end as a string.
		{[]string{`{""}`, "{''}"}, regexp.MustCompile(`(^|[^=])\{(""|'')\}`), replacing(`{""}`, " ", "{''}", " ")},
		{[]string{"class "}, regexp.MustCompile(`^class \w+\(\):`), replacing("()", "")},
		// Markdown: emphasis, and the rule below a table's head.
		{[]string{"_"}, regexp.MustCompile(`\b__?[^\W_][^_]*__?\b`), emphasis},
		{[]string{"-|"}, regexp.MustCompile(`^[-:|]+$`), replacing("-", "")},
	}
})

// respelled returns a key with one spelling for all that a formatter may spell in another way.
func respelled(key string) string {
	for _, s := range spellings() {
		hasSign := slices.ContainsFunc(s.signs, func(sign string) bool { return startsToken(key, sign) })
		if hasSign {
			key = s.pattern.ReplaceAllStringFunc(key, s.plain)
		}
	}
	return key
}

// startsToken reports whether a key has a sign, and not just inside a word.
func startsToken(key, sign string) bool {
	for {
		i := strings.Index(key, sign)
		if i < 0 {
			return false
		}
		if i == 0 || !isWord(sign[0]) || !isWord(key[i-1]) {
			return true
		}
		key = key[i+len(sign):]
	}
}

// changesBullet reports whether two keys are one item of a list, with a star and with a dash.
// Before a single operand or a call, those signs are operators.
func changesBullet(old, new string) bool {
	item, starred := strings.CutPrefix(old, "*")
	isProse := strings.ContainsAny(item, " `") || hasPrefix(item, "**", "[")
	return starred && isProse && strings.HasPrefix(new, "-") && slices.Equal(tokenize(item), tokenize(new[1:]))
}
