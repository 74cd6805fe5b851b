package credential

import (
	"strings"

	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
)

const (
	maxName = 64
	quotes  = "\"'`"
)

// The operators that are not written as one sign.
const (
	byPair     = "value" // name: NAME, value: VALUE
	bySpace    = " "     // --name VALUE
	byComma    = ","     // ("NAME", "VALUE")
	byTag      = ">"     // <name>VALUE</name>
	byDefault  = ":-"    // ${NAME:-VALUE}
	byFallback = "||"    // env.NAME || "VALUE"
)

// assignment is a name in a text, with the operator after it.
type assignment struct {
	text       string
	start, end int    // of the name
	operator   string // as written, or one of the names below
	value      int    // where the value or its quote starts
}

func (a assignment) name() string { return a.text[a.start:a.end] }

// startsLine reports whether only indentation, a line number, a list mark or a diff mark is before the name.
func (a assignment) startsLine() bool {
	from, _ := shape.Line(a.text, a.start, a.start, maxName)
	lead := strings.TrimLeft(a.text[from:a.start], " \t0123456789→|:+-#>")
	return lead == "" || lead == "export "
}

func findAssignment(found []span.Span, text string, at int) ([]span.Span, int) {
	a := assignment{text: text, start: shape.Name.Start(text, at, maxName), end: shape.Name.End(text, at)}
	if a.end-a.start > 2*maxName || !a.readOperator() {
		return found, a.end
	}
	kind := shape.KindOf(a.name())
	if kind == shape.Ordinary {
		return found, a.end
	}
	start, end, isData := a.literal(kind)
	if isData && !a.isProse(start, end) {
		before := len(found)
		found = Named(found, kind, text, start, end)
		if len(found) > before {
			return found, found[len(found)-1].End
		}
	}
	// Of a long word, only the end is read again.
	return found, max(a.end, end-2*maxName)
}

// lead returns what stands before the name on its line.
func (a assignment) lead() string {
	from, _ := shape.Line(a.text, a.start, a.start, 2*maxName)
	return a.text[from:a.start]
}

// follows reports whether one of some bytes stands just before the name.
func (a assignment) follows(bytes string) bool { return shape.OneOf(a.text, a.start-1, bytes) }
