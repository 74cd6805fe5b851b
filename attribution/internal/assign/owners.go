package assign

import "github.com/trace/trace/attribution/record"

// owners has an entry for each line of a version. An owner is large and few lines have one, so neighbours share it.
type owners []*record.Owner

// ownersOf returns the owners that some spans give to a text of n lines.
func ownersOf(spans []record.Span, n int) owners {
	o := make(owners, n)
	for _, span := range spans {
		for i := max(span.Start, 1); i <= min(span.End, n); i++ {
			o[i-1] = &span.Owner
		}
	}
	return o
}

func (o owners) has(line int) bool { return o[line] != nil && o[line].Kind != "" }

func (o owners) at(line int) record.Owner {
	if o[line] == nil {
		return record.Owner{}
	}
	return *o[line]
}

func (o owners) set(line int, owner record.Owner) {
	if line > 0 && o[line-1] != nil && *o[line-1] == owner {
		o[line] = o[line-1]
	} else {
		o[line] = new(owner)
	}
}

// spans joins neighbours of one owner, and leaves out lines that have none.
func (o owners) spans() []record.Span {
	var spans []record.Span
	for i, owner := range o {
		if owner == nil || owner.Kind == "" {
			continue
		}
		if n := len(spans) - 1; n >= 0 && spans[n].End == i && (owner == o[i-1] || *owner == *o[i-1]) {
			spans[n].End++
		} else {
			spans = append(spans, record.Span{Start: i + 1, End: i + 1, Owner: *owner})
		}
	}
	return spans
}
