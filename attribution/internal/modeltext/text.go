package modeltext

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// maxPlaces bounds the places at which one line is sought.
	maxPlaces = 1000
	// minPhrase is the fewest words that do not stand together by chance.
	minPhrase = 4
)

// proof is how well a text accounts for one line.
type proof int

const (
	none proof = iota
	weak       // a few words that the text has in this order
	strong
	edited // the text also says which line it replaces
)

// text is some of the model's text, ready to be searched.
type text struct {
	raw    string
	data   string
	words  []word
	places map[string][]int
	// dataLines and codeLines hold whole lines, by their words.
	dataLines map[string]bool
	codeLines map[string]bool
	templates []template
	// patterns of file names and assigned words are found at their first use.
	patterns []string
	assigned map[string]bool
	// writes, substitutes and findsFiles are set once a part of the text has a sign of that.
	writes, substitutes, findsFiles bool
}

type word struct {
	text string
	data bool
	// continues is set unless the word starts a piece.
	continues bool
}

func newText() *text {
	return &text{places: map[string][]int{}, dataLines: map[string]bool{}, codeLines: map[string]bool{}}
}

func (t *text) addData(data string) {
	t.writes = t.writes || data != ""
	t.add([]segment{{data, true}})
}

func (t *text) addScript(script string) {
	t.writes = t.writes || showsWriting(script)
	t.substitutes = t.substitutes || substitutes(script)
	segments := scan(script)
	t.add(segments)
	for _, part := range segments {
		if part.data {
			t.addInnerScript(part.text)
		}
	}
	t.templates = append(t.templates, templatesOf(script, 1)...)
}

// addInnerScript takes the lines that some data writes, if it is a script itself.
func (t *text) addInnerScript(data string) {
	if containsAny(data, ">", "write", "{print", "{ print", `print "`) {
		t.addDataLines(scan(data))
	}
	if inserted := sedInsertion().FindStringSubmatch(data); inserted != nil && t.substitutes {
		t.addDataLines([]segment{{inserted[1], true}})
	}
}

var sedInsertion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^['"]?(?:\d+|\$|/[^/]+/)? ?(?:[aic][\\ ]|s/[^/]+/)(.+)`)
})

func (t *text) addDataLines(segments []segment) {
	for _, part := range segments {
		for line := range strings.Lines(unescape(part.text)) {
			if part.data {
				t.dataLines[joined(words(line))] = true
			}
		}
	}
}

func (t *text) add(segments []segment) {
	var raw, data, code strings.Builder
	for _, part := range segments {
		raw.WriteString(part.text)
		if part.data {
			data.WriteString(part.text + "\n")
		}
		// A line that lies inside a long string is no line of code.
		if !part.data || !strings.Contains(part.text, "\n") {
			code.WriteString(part.text)
		}
	}
	for line := range strings.Lines(code.String()) {
		// A line that starts with a string is a part of a list or a table.
		if !strings.ContainsAny(strings.TrimSpace(line + ".")[:1], `"'`) {
			t.codeLines[joined(words(line))] = true
		}
	}
	t.raw += raw.String() + "\n"
	t.findsFiles = t.findsFiles || findsFiles(raw.String()+"\n")
	t.data += data.String()
	t.index(segments, func(text string) string { return text })
	if strings.Contains(raw.String(), `\`) {
		t.index(segments, unescape)
	}
	if t.substitutes && numberAfterGroup().MatchString(raw.String()) {
		t.index(segments, func(text string) string { return numberAfterGroup().ReplaceAllString(text, "/$1") })
	}
}

// numberAfterGroup knows that sed reads \190 as its first group and 90.
var numberAfterGroup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\[1-9](\d)`) })

func (t *text) index(segments []segment, read func(string) string) {
	for _, part := range segments {
		for line := range strings.Lines(read(part.text)) {
			list := t.addWords(line, part.data)
			if part.data {
				t.dataLines[joined(list)] = true
			}
		}
	}
	t.words = append(t.words, word{}) // No line reaches from one text into the next.
}

// addWords indexes the words of a line, and returns them.
func (t *text) addWords(line string, data bool) []string {
	var list []string
	for piece := range strings.FieldsFuncSeq(line, endsPiece) {
		for n, w := range words(piece) {
			t.places[w] = append(t.places[w], len(t.words))
			t.words = append(t.words, word{text: w, data: data, continues: n > 0})
			list = append(list, w)
		}
	}
	return list
}

// endsPiece knows the signs that part a pattern from its replacement, and literal text from what is filled in.
func endsPiece(r rune) bool { return strings.ContainsRune(`/|#@!~&$%\^*+?;'"()[]{}<>`, r) }

// hasPiece reports whether a word stands in a piece of data of which a line has every word.
// A script puts in or takes out whole pieces, so one word from the middle of a message proves nothing.
func (t *text) hasPiece(w string, line []string) bool {
	isForeign := func(other word) bool { return !slices.Contains(line, other.text) }
	places := t.places[w]
	for _, place := range places[:min(len(places), maxPlaces)] {
		start := place
		for t.words[start].continues && !isForeign(t.words[start]) {
			start--
		}
		end := place + 1
		for t.words[end].continues && !isForeign(t.words[end]) {
			end++
		}
		isWhole := !isForeign(t.words[start]) && !t.words[end].continues
		if isWhole && t.words[place].data {
			return true
		}
	}
	return false
}

// holds reports whether the words stand in the text in this order. With inData, one of them must be data.
func (t *text) holds(list []string, inData bool) bool {
	rarest := 0
	for n, w := range list {
		if len(t.places[w]) < len(t.places[list[rarest]]) {
			rarest = n
		}
	}
	places := t.places[list[rarest]]
	for _, place := range places[:min(len(places), maxPlaces)] {
		start := place - rarest
		if start < 0 || start+len(list) > len(t.words) {
			continue
		}
		found := t.words[start : start+len(list)]
		equal := slices.EqualFunc(found, list, func(a word, b string) bool { return a.text == b })
		if equal && (!inData || slices.ContainsFunc(found, func(w word) bool { return w.data })) {
			return true
		}
	}
	return false
}

// spells tells how well the text alone accounts for a line.
func (t *text) spells(key string) proof {
	// In a notebook or in JSON, the line has escapes that the model's text lacks.
	for _, spelling := range slices.Compact([]string{key, unescape(key)}) {
		list := words(spelling)
		switch line := joined(list); {
		case line == "":
		case t.dataLines[line]:
			return strong
		case t.codeLines[line]:
			return none // A script does not write its own code.
		case !t.holds(list, true):
		case len(list) >= minPhrase:
			return strong
		default:
			return weak
		}
	}
	return t.fills(key)
}
