package assign

import (
	"cmp"
	"maps"
	"slices"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/record"
)

// owners holds the owners that some lines of a version have been given. An owner is large, so neighbours share it.
type owners map[int]*record.Owner

// ownersOf returns the owners that some spans give to a text of so many lines.
func ownersOf(spans []record.Span, length int) owners {
	o := owners{}
	for _, span := range spans {
		for i := max(span.Start, 1); i <= min(span.End, length); i++ {
			o[i-1] = &span.Owner
		}
	}
	return o
}

func (o owners) has(line int) bool { return o[line] != nil }

func (o owners) at(line int) record.Owner {
	if owner := o[line]; owner != nil {
		return *owner
	}
	return record.Owner{}
}

func (o owners) set(line int, owner record.Owner) {
	switch above := o[line-1]; {
	case owner.Kind == "":
		delete(o, line)
	case above != nil && *above == owner:
		o[line] = above
	default:
		o[line] = new(owner)
	}
}

// lines lists the lines that have an owner, in order.
func (o owners) lines() []int {
	all := slices.AppendSeq(make([]int, 0, len(o)), maps.Keys(o))
	slices.Sort(all)
	return all
}

// spans joins neighbours of one owner. Those of some other lines that have none get the remaining one.
func (o owners) spans(others []int, remaining *record.Owner) []record.Span {
	all := append(o.lines(), others...)
	slices.Sort(all)
	all = slices.Compact(all)
	var spans []record.Span
	var above *record.Owner
	for _, i := range all {
		owner := cmp.Or(o[i], remaining)
		n := len(spans) - 1
		switch {
		case owner.Kind == "":
		case n >= 0 && spans[n].End == i && (owner == above || *owner == *above):
			spans[n].End++
		default:
			if spans == nil {
				spans = make([]record.Span, 0, len(lines.Blocks(all))) // A span is large, so growing the list is dear.
			}
			spans = append(spans, record.Span{Start: i + 1, End: i + 1, Owner: *owner})
		}
		above = owner
	}
	return spans
}
