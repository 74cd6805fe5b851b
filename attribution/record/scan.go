package record

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

// scanner reads a note that is laid out just as [Record.Encode] writes it, five times as fast as
// encoding/json. It gives up at anything else, even an escape in a string, and leaves that note to encoding/json.
type scanner struct {
	rest   string
	failed bool
	// numbers is spare room for ranges.
	numbers []int
}

func scan(note []byte) (wire wireRecord, ok bool) {
	s := &scanner{rest: string(note)}
	if !utf8.Valid(note) || strings.Contains(s.rest, `\`) {
		return wire, false
	}
	wire.Format = s.text(`{"format":`)
	wire.Version = int(s.number(`,"version":`))
	wire.Commit = s.text(`,"commit":`)
	wire.Tree = s.text(`,"tree":`)
	wire.Time = s.number(`,"time":`)
	s.list(`,"owners":[`, "]", func() { wire.Owners = append(wire.Owners, s.owner()) })
	s.list(`,"files":[`, "]", func() { wire.Files = append(wire.Files, s.file()) })
	s.list(`,"left_out":[`, "]", func() {
		wire.LeftOut = append(wire.LeftOut, LeftOut{Path: s.text(`{"path":`), Reason: s.text(`,"reason":`)})
		s.expect("}")
	})
	s.list(`,"generated":{`, "}", func() {
		if wire.Generated == nil {
			wire.Generated = map[string]Counts{}
		}
		session := s.text("")
		wire.Generated[session] = Counts{Added: int(s.number(`:{"added":`)), Removed: int(s.number(`,"removed":`))}
		s.expect("}")
	})
	return wire, !s.failed && s.rest == "}\n"
}

func (s *scanner) owner() (o Owner) {
	o.Kind = Kind(s.text(`{"owner":`))
	o.Session = s.optionalText(`,"session":`)
	o.Agent = s.optionalText(`,"agent":`)
	o.Model = s.optionalText(`,"model":`)
	o.Call = s.optionalText(`,"call":`)
	s.expect("}")
	return o
}

func (s *scanner) file() (f wireFile) {
	f.Path = s.text(`{"path":`)
	f.Old = s.optionalText(`,"old":`)
	f.Blob = s.optionalText(`,"blob":`)
	f.Lines = int(s.number(`,"lines":`))
	s.list(`,"sources":[`, "]", func() {
		source := wireSource{Parent: int(s.number(`{"parent":`)), Path: s.text(`,"path":`), Blob: s.text(`,"blob":`)}
		f.Sources = append(f.Sources, source)
		s.expect("}")
	})
	f.Kept = s.ranges(`,"kept":[`)
	f.Added = s.ranges(`,"added":[`)
	f.Removed = s.ranges(`,"removed":[`)
	s.list(`,"sums":[`, "]", func() {
		f.Sums = append(f.Sums, Sums{Start: int(s.number(`{"start":`)), Data: s.data(`,"data":`)})
		s.expect("}")
	})
	if s.take(`,"removed_sums":`) {
		f.RemovedSums = s.data("")
	}
	s.expect("}")
	return f
}

func (s *scanner) ranges(opening string) (ranges [][]int) {
	const longest = 4
	s.list(opening, "]", func() {
		if cap(s.numbers) < longest {
			s.numbers = make([]int, 0, 16*longest)
		}
		numbers := append(s.numbers, int(s.number("[")))
		for s.take(",") {
			numbers = append(numbers, int(s.number("")))
		}
		s.expect("]")
		s.numbers = numbers[len(numbers):]
		ranges = append(ranges, numbers)
	})
	return ranges
}

// list reads one item or more, if the opening is there.
func (s *scanner) list(opening, closing string, item func()) {
	if !s.take(opening) {
		return
	}
	for more := true; more && !s.failed; more = s.take(",") {
		item()
	}
	s.expect(closing)
}

func (s *scanner) take(literal string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, literal)
	return found
}

func (s *scanner) expect(literal string) { s.failed = !s.take(literal) || s.failed }

func (s *scanner) number(before string) (number int64) {
	const mostDigits = 18
	s.expect(before)
	negative := s.take("-")
	digits := 0
	for ; digits < len(s.rest) && s.rest[digits]-'0' < 10; digits++ {
		number = 10*number + int64(s.rest[digits]-'0')
	}
	if negative {
		number = -number
	}
	leadingZero := digits > 1 && s.rest[0] == '0'
	s.failed = s.failed || digits == 0 || digits > mostDigits || leadingZero || int64(int(number)) != number
	s.rest = s.rest[digits:]
	return number
}

func (s *scanner) quoted(before string) (text string) {
	s.expect(before)
	s.expect(`"`)
	text, s.rest, _ = strings.Cut(s.rest, `"`)
	return text
}

func (s *scanner) text(before string) string {
	text := s.quoted(before)
	for i := range len(text) {
		s.failed = s.failed || text[i] < ' '
	}
	return text
}

func (s *scanner) optionalText(before string) string {
	if !s.take(before) {
		return ""
	}
	return s.text("")
}

func (s *scanner) data(before string) []byte {
	text := s.quoted(before)
	data, err := base64.StdEncoding.DecodeString(text)
	// The decoder skips line ends, which JSON does not allow.
	s.failed = s.failed || err != nil || base64.StdEncoding.EncodedLen(len(data)) != len(text)
	return data
}
