package hookfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/tailscale/hujson"
)

const space = " \t\r\n"

// found leads the first item that we put into an empty container of the
// user's. One that we make has a line break there instead, so removal knows
// which to keep without any stored state.
const found = " "

// document is a settings file that is edited as text and parsed again after each edit.
type document struct {
	bom, text string
	eol, unit string // its line end and one level of its indentation
	tree      *hujson.Value
	err       error
}

// Parse returns settings as standard JSON, without byte-order marks, comments
// or trailing commas. A missing or blank file is an empty object.
func Parse(data []byte) ([]byte, error) {
	doc, err := load(data)
	if err != nil {
		return nil, err
	}
	if doc.tree == nil {
		return []byte("{}"), nil
	}
	doc.tree.Standardize()
	return doc.tree.Pack(), nil
}

func load(data []byte) (*document, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		return nil, errors.New("line 1: the file is UTF-16; save it as UTF-8")
	}
	text := string(files.TrimBOM(data))
	doc := &document{bom: string(data[:len(data)-len(text)]), eol: "\n", unit: "  "}
	if strings.Contains(text, "\r\n") {
		doc.eol = "\r\n"
	}
	if strings.Trim(text, space) == "" {
		return doc, nil
	}
	if err := checkLimits(text); err != nil {
		return nil, err
	}
	doc.set(text)
	if doc.err != nil {
		return nil, doc.err
	}
	if items := doc.root().items(); len(items) > 0 && doc.indent(items[0].start) != "" {
		doc.unit = doc.indent(items[0].start)
	}
	return doc, doc.checkShape()
}

func (d *document) checkShape() error {
	wrong := func(n node, what string) error {
		return fmt.Errorf("line %d: %s", 1+strings.Count(d.text[:n.StartOffset], "\n"), what)
	}
	root := d.root()
	if !root.is('{') {
		return wrong(root, "the settings must be a JSON object")
	}
	hooks, found := root.member("hooks")
	if found && !hooks.is('{') {
		return wrong(hooks, `"hooks" must be an object`)
	}
	return nil
}

func (d *document) set(text string) {
	d.text = text
	d.tree = nil
	if text == "" || d.err != nil {
		return
	}
	// A comment on the last line needs a line end to parse.
	tree, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		d.err = errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
		return
	}
	d.tree = &tree
}

func (d *document) root() node { return node{Value: d.tree} }

func (d *document) bytes() ([]byte, error) {
	if d.err != nil || d.text == "" {
		return nil, d.err
	}
	return []byte(d.bom + d.text), nil
}

// indent returns the indentation of the line that holds an offset.
func (d *document) indent(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// lead returns the white space just before an offset.
func (d *document) lead(offset int) string {
	return d.text[len(strings.TrimRight(d.text[:offset], space)):offset]
}

func (d *document) render(m Member, indent string) string {
	var out bytes.Buffer
	if m.Name != "" {
		fmt.Fprintf(&out, "%q: ", m.Name)
	}
	value, err := agent.Marshal(m.Value)
	if err == nil {
		err = json.Indent(&out, value, indent, d.unit)
	}
	d.err = errors.Join(d.err, err)
	return strings.ReplaceAll(out.String(), "\n", d.eol)
}

func (d *document) replace(n node, value any) {
	d.set(d.text[:n.StartOffset] + d.render(Member{Value: value}, d.indent(n.StartOffset)) + d.text[n.EndOffset:])
}

// append adds a last member to an object, or a nameless one to an array.
func (d *document) append(to node, m Member) {
	if to.Value == nil {
		d.set("{" + d.eol + d.unit + d.render(m, d.unit) + d.eol + "}" + d.eol)
		return
	}
	if m.Name == "" && !to.is('[') {
		d.err = fmt.Errorf("line %d: the hooks of an event must be a list", 1+strings.Count(d.text[:to.StartOffset], "\n"))
		return
	}
	outer := d.indent(to.StartOffset)
	indent := outer + d.unit
	items := to.items()
	last := len(items) - 1
	if last >= 0 && strings.Contains(d.lead(items[last].start), "\n") {
		indent = d.indent(items[last].start)
	}
	// The new item goes after any comment, which belongs to what the user wrote.
	at := to.EndOffset - 1 - len(d.lead(to.EndOffset-1))
	head := d.text[:at]
	item := d.render(m, indent)
	tail := d.text[at:]
	switch {
	case at == to.StartOffset+1:
		d.set(head + found + item + d.eol + outer + tail)
	case last < 0:
		d.set(head + d.eol + indent + item + tail)
	case to.comma(last) >= 0:
		d.set(head + d.eol + indent + item + "," + tail)
	default:
		end := items[last].EndOffset
		d.set(head[:end] + "," + head[end:] + d.eol + indent + item + tail)
	}
}

// madeFor reports whether a container has count items, no comment, and was not found empty.
func (d *document) madeFor(n node, count int) bool {
	items := n.items()
	if len(items) != count || d.text[n.StartOffset+1:items[0].start] == found {
		return false
	}
	gaps := ""
	from := n.StartOffset
	for _, item := range items {
		gaps += d.text[from:item.start]
		from = item.EndOffset
	}
	return !strings.Contains(gaps+d.text[from:n.EndOffset], "/")
}

// remove takes item i out of a container, undoing append.
func (d *document) remove(from node, i int) {
	items := from.items()
	item := items[i]
	lead := d.lead(item.start)
	head := d.text[:item.start-len(lead)]
	tail := d.text[item.EndOffset:]
	if comma := from.comma(i); comma >= 0 {
		tail = d.text[item.EndOffset:comma] + d.text[comma+1:]
	} else if i > 0 {
		comma = from.comma(i - 1)
		head = head[:comma] + head[comma+1:]
	}
	first := len(head) == from.StartOffset+1
	rest := strings.TrimLeft(tail, space)
	switch {
	case first && len(items) > 1:
		tail = lead + rest
	case first && lead == found:
		tail = strings.TrimPrefix(tail, d.eol+d.indent(from.StartOffset))
	case d.endsInLineComment(from, i) && !strings.Contains(tail[:len(tail)-len(rest)], "\n"):
		tail = lead + tail
	}
	d.set(head + tail)
}

// endsInLineComment reports whether the text before item i needs the line break that leads the item.
func (d *document) endsInLineComment(in node, i int) bool {
	items := in.items()
	from := in.StartOffset
	if i > 0 {
		from = items[i-1].EndOffset
	}
	gap := strings.TrimRight(d.text[from:items[i].start], space)
	return strings.Contains(gap[strings.LastIndexByte(gap, '\n')+1:], "//")
}
