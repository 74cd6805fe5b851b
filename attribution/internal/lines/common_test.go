package lines

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A function of these tests is mostly the same few lines. Each line has a number that it keeps, so the truth needs no diff.
type (
	numbered struct {
		number int
		text   string
	}
	function []numbered
)

type editor struct {
	*rand.Rand
	last  int
	files [][]function
}

func (e *editor) line(format string) numbered {
	e.last++
	return numbered{e.last, strings.ReplaceAll(format, "#", strconv.Itoa(e.last))}
}

func (e *editor) function() function {
	bodies := []string{"if (!row) {|return null|}|return row", "log.debug('loaded')||return row", "for (const item of row) {|log.debug(item)|}|return row"}
	var f function
	for format := range strings.SplitSeq("function load_#(id) {|const row = db.get('key_#')|"+bodies[e.IntN(len(bodies))]+"|}|", "|") {
		f = append(f, e.line(format))
	}
	return f
}

func formatted(f function) function {
	f = slices.Clone(f)
	for n, line := range f {
		f[n].text = strings.ReplaceAll(line.text, "'", `"`)
		if Significant(line.text) && !strings.ContainsAny(line.text, "{;") {
			f[n].text += ";"
		}
	}
	return f
}

func (e *editor) edit() {
	n := e.IntN(len(e.files))
	file := slices.Clone(e.files[n])
	at := e.IntN(len(file) + 1)
	switch kind := e.IntN(12); {
	case kind < 4 || at == len(file):
		e.files[n] = slices.Insert(file, at, e.function())
	case kind < 7:
		file[at] = slices.Replace(slices.Clone(file[at]), 1, 1+e.IntN(2), e.line("const row = db.get('key_#')"))
		e.files[n] = file
	case kind < 9:
		e.files[n] = slices.Delete(file, at, at+1)
	case kind < 10:
		moved := file[at]
		e.files[n] = slices.Delete(file, at, at+1)
		to := e.IntN(len(e.files))
		e.files[to] = slices.Insert(slices.Clone(e.files[to]), e.IntN(len(e.files[to])+1), moved)
	default:
		for k := range file {
			file[k] = formatted(file[k])
		}
		e.files[n] = file
	}
}

// place is a line with the function that it stands in.
type place struct{ line, function int }

func spell(file []function) (Text, []place) {
	text := "const table = 'rows'\n\n"
	places := []place{{}, {}}
	for _, f := range file {
		for _, line := range f {
			text += line.text + "\n"
			places = append(places, place{line.number, f[0].number})
		}
	}
	return Split([]byte(text)), places
}

func TestRandomEditsOfRepetitiveText(t *testing.T) {
	t.Parallel()
	for seed := range 3000 {
		e := &editor{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), files: make([][]function, 2)}
		for range e.IntN(20) {
			e.edit()
		}
		before := slices.Clone(e.files)
		for range 1 + e.IntN(8) {
			e.edit()
		}
		require.Empty(t, wrongOrigin(before, e.files), "seed %d", seed)
	}
}

// wrongOrigin describes the first line that Carry follows wrongly, or returns "".
func wrongOrigin(before, after [][]function) string {
	pairs := make([]Pair, len(before))
	old := make([][]place, len(before))
	new := make([][]place, len(before))
	was := map[int]bool{}
	is := map[int]bool{}
	for f := range pairs {
		pairs[f].Old, old[f] = spell(before[f])
		pairs[f].New, new[f] = spell(after[f])
		for _, p := range old[f] {
			was[p.line] = true
		}
		for _, p := range new[f] {
			is[p.line] = true
		}
	}
	carried := Carry(pairs)
	for f, c := range carried {
		inPlace := InPlace(pairs[f].Old, pairs[f].New)
		for j, origin := range c.Origins {
			if inPlace[j] != None && origin != (Origin{f, inPlace[j]}) {
				return fmt.Sprintf("file %d line %d is not in place in %v", f, j, pairs)
			}
			p := new[f][j]
			right := !was[p.line]
			if origin.File != None {
				source := old[origin.File][origin.Line]
				// Nobody can tell a function that replaces another from one that was edited.
				replaces := origin.File == f && !was[p.function] && !is[source.function]
				right = source.line == p.line || replaces
			}
			if !right {
				return fmt.Sprintf("file %d line %d has the origin %v in %v", f, j, origin, pairs)
			}
		}
	}
	return ""
}

func TestDecoratorStaysWithTheLineBelow(t *testing.T) {
	t.Parallel()
	one := text("class A {||@Test|void old() {|}|}")
	two := text("class A {||@Test|void added() {|}||@Test|void old() {|}|}")
	assert.Equal(t, Mapping{0, 1, None, None, None, None, 2, 3, 4, 5}, Align(one, two).Mapping)
	assert.Equal(t, Mapping{0, 1, 6, 7, 8, 9}, Align(two, one).Mapping)
}

func TestAnInsertionDoesNotTakeALineFromFurtherDownItsParagraph(t *testing.T) {
	t.Parallel()
	old := text("func open() {|read(facts)|for fact in facts {|replay(fact)|}|}")
	new := text("func open() {|read(facts)|seen = {}|for fact in facts {|note(fact)|}|count(seen)|for fact in facts {|replay(fact)|}|}")
	assert.Equal(t, Mapping{0, 1, None, None, None, None, None, 2, 3, 4, 5}, Align(old, new).Mapping)
}

func TestAMovedImportLeavesItsNeighbours(t *testing.T) {
	t.Parallel()
	const moved = "func job() {|start(now)|finish(later)|}"
	carried := Carry([]Pair{
		{Old: text(`import (|"console"|"faultlog"|"recording"|)||` + moved), New: text(`import (|"console"|"recording"|)`)},
		{New: text(`import (||"console"|"faultlog"|"recording"|)||` + moved), Created: true},
	})
	assert.Equal(t, Origin{0, 3}, carried[0].Origins[2])
	assert.Equal(t, Origin{None, None}, carried[1].Origins[4])
}

func TestAnEditedFunctionKeepsItsBraceFromOneThatFollows(t *testing.T) {
	t.Parallel()
	old := text("func first() {|read(facts)|}")
	new := text("func first() {|load(rows)|}|func second() {|save(rows)|}")
	assert.Equal(t, Mapping{0, None, 2, None, None, None}, Align(old, new).Mapping)
}
