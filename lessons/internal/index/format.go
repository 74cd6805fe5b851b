package index

import (
	"crypto/sha256"
	"encoding/binary"
	"io"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/manifest"
	"github.com/trace/trace/lessons/internal/match"
	"github.com/trace/trace/lessons/internal/pattern"
)

// The file is the magic line, the stamp, the size of the table, the table and
// the bodies. It is not JSON, because the first use of encoding/json on a type
// costs more than the rest of the lookup.
const (
	magic    = "trace-lessons-index 1\n"
	headSize = len(magic) + sha256.Size + 4
	maxPart  = 64 << 20
)

// Row is what the table says of one lesson. Its lists have an item a line.
type Row struct {
	kind, tools, target string
	commands, paths     string // needles
}

// Filter decides from a row whether a lesson could be of use.
type Filter func(Row) bool

// Standing keeps directives and protocols.
func Standing(row Row) bool { return !lesson.OnCall(row.kind) }

// For keeps every lesson that matches one of the actions, and few others.
func For(actions []*match.Action) Filter {
	lowered := make([]map[string]string, len(actions))
	for i, action := range actions {
		lowered[i] = map[string]string{"path": strings.ToLower(action.Path)}
	}
	return func(row Row) bool {
		for i, action := range actions {
			if !anyLine(row.tools, func(tool string) bool { return slices.Contains(action.Tools, tool) }) {
				continue
			}
			if _, ok := lowered[i][row.target]; !ok {
				lowered[i][row.target] = strings.ToLower(strings.Join(action.Texts(row.target), "\n"))
			}
			pathOnly := row.commands == "" && row.paths != ""
			inPath := (action.Command != "" && !pathOnly) || holds(lowered[i]["path"], row.paths)
			if inPath && holds(lowered[i][row.target], row.commands) {
				return true
			}
		}
		return false
	}
}

func holds(text, needles string) bool {
	return needles == "" || anyLine(needles, func(needle string) bool { return strings.Contains(text, needle) })
}

func anyLine(lines string, test func(string) bool) bool {
	for lines != "" {
		var line string
		line, lines, _ = strings.Cut(lines, "\n")
		if test(line) {
			return true
		}
	}
	return false
}

func needles(sources []pattern.Source) string {
	var all []string
	for _, source := range sources {
		all = append(all, pattern.Needles(source)...)
	}
	if len(all) == 0 {
		return ""
	}
	return strings.Join(all, "\n") + "\n"
}

func encode(all Lessons, stamp [sha256.Size]byte) []byte {
	var table, bodies writer
	table.number(all.Config.BudgetBytes)
	table.number(all.Config.MaxLessons)
	for _, e := range all.Entries {
		if e.Disabled {
			continue
		}
		if e.Target != lesson.Executable && e.Target != lesson.Shell {
			e.Target = lesson.Full
		}
		start := len(bodies)
		bodies.entry(e)
		table.texts(e.Type, strings.Join(e.Tools, "\n"), e.Target, needles(e.Commands), needles(e.Paths))
		table.number(len(bodies) - start)
	}
	return slices.Concat([]byte(magic), stamp[:], binary.BigEndian.AppendUint32(nil, uint32(len(table))), table, bodies)
}

// decode is false for a file that is stale or damaged.
func decode(file io.ReaderAt, stamp [sha256.Size]byte, keep Filter) (Lessons, bool) {
	var lessons Lessons
	head := readPart(file, 0, headSize)
	sizeBytes, ok := strings.CutPrefix(head.rest, magic+string(stamp[:]))
	if !ok {
		return lessons, false
	}
	size := int(binary.BigEndian.Uint32([]byte(sizeBytes)))
	table := readPart(file, headSize, size)
	lessons.Config.BudgetBytes = table.number()
	lessons.Config.MaxLessons = table.number()
	for offset := headSize + size; table.rest != "" && !table.failed; offset += size {
		row := Row{kind: table.text(), tools: table.text(), target: table.text(), commands: table.text(), paths: table.text()}
		size = table.number()
		if keep(row) {
			body := readPart(file, offset, size)
			lessons.Entries = append(lessons.Entries, body.entry())
			table.failed = table.failed || body.failed
		}
	}
	return lessons, !table.failed
}

type writer []byte

func (w *writer) number(n int) { *w = binary.BigEndian.AppendUint32(*w, uint32(int32(n))) }

func (w *writer) texts(texts ...string) {
	for _, text := range texts {
		w.number(len(text))
		*w = append(*w, text...)
	}
}

func (w *writer) entry(e manifest.Entry) {
	w.texts(e.Slug, e.Type, e.Target, e.Scope, e.Message, e.Summary, e.Problem, e.Solution)
	w.number(e.Priority)
	for _, list := range [][]string{e.Tools, e.Tags} {
		w.number(len(list))
		w.texts(list...)
	}
	for _, sources := range [][]pattern.Source{e.Commands, e.Paths, e.Models} {
		w.number(len(sources))
		for _, source := range sources {
			w.texts(source.Source, source.Flags)
		}
	}
}

type reader struct {
	rest   string
	failed bool
}

func readPart(file io.ReaderAt, offset, size int) *reader {
	if size < 0 || size > maxPart {
		return &reader{failed: true}
	}
	data := make([]byte, size)
	if n, _ := file.ReadAt(data, int64(offset)); n < size {
		return &reader{failed: true}
	}
	return &reader{rest: string(data)}
}

func (r *reader) take(n int) (part string) {
	if n < 0 || n > len(r.rest) {
		r.failed = true
		return ""
	}
	part = r.rest[:n]
	r.rest = r.rest[n:]
	return part
}

func (r *reader) number() int {
	var data [4]byte
	copy(data[:], r.take(len(data)))
	return int(int32(binary.BigEndian.Uint32(data[:])))
}

func (r *reader) text() string { return r.take(r.number()) }

func (r *reader) entry() manifest.Entry {
	e := manifest.Entry{
		Slug: r.text(), Type: r.text(), Target: r.text(), Scope: r.text(),
		Message: r.text(), Summary: r.text(), Problem: r.text(), Solution: r.text(), Priority: r.number(),
	}
	for _, list := range []*[]string{&e.Tools, &e.Tags} {
		for n := r.number(); n > 0 && !r.failed; n-- {
			*list = append(*list, r.text())
		}
	}
	for _, sources := range []*[]pattern.Source{&e.Commands, &e.Paths, &e.Models} {
		for n := r.number(); n > 0 && !r.failed; n-- {
			*sources = append(*sources, pattern.Source{Source: r.text(), Flags: r.text()})
		}
	}
	return e
}
