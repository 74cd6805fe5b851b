package lines

import (
	"encoding/json"
	"slices"
	"strings"
)

const sourceKey = `"source":`

// spelledOut is a notebook's code, one line of a cell each, however the file spells the cells.
type spelledOut struct {
	text Text
	// lines has the line of the file for each.
	lines []int
}

// matchNotebook pairs the lines of a Jupyter notebook that another program has saved again.
func (s *restyler) matchNotebook() {
	if !isNotebook(s.new) || !isNotebook(s.old) {
		return
	}
	s.changed = true
	old := spellOut(s.old)
	new := spellOut(s.new)
	mapping := Diff(old.text, new.text)
	edited := map[int]bool{}
	for _, n := range mapping.Fresh() {
		edited[new.lines[n]] = true
	}
	for n, j := range new.lines {
		if edited[j] {
			continue
		}
		s.Kept[old.lines[mapping[n]]] = true
		if s.Mapping[j] == None {
			s.take(old.lines[mapping[n]], j)
		}
	}
	s.matchCellFields()
}

func isNotebook(text Text) bool {
	head := text[:min(len(text), 40)]
	return len(head) > 0 && head[0] == "{" && slices.ContainsFunc(head, func(key string) bool { return strings.HasPrefix(key, `"cells":`) })
}

func spellOut(text Text) spelledOut {
	var out spelledOut
	add := func(line int, keys ...string) {
		out.text = append(out.text, keys...)
		out.lines = append(out.lines, slices.Repeat([]int{line}, len(keys))...)
	}
	inList := false
	for i, key := range text {
		value, isSource := strings.CutPrefix(key, sourceKey)
		switch {
		case isSource:
			add(i, sourceKey)
			add(i, codeLines(value)...)
			inList = value == "["
		case inList && strings.HasPrefix(key, `"`):
			add(i, codeLines(key)...)
		default:
			inList = false
		}
	}
	return out
}

// codeLines returns the keys of the code in a JSON string, or in a list of them.
func codeLines(value string) Text {
	if !strings.HasPrefix(value, "[") {
		value = "[" + value + "]"
	}
	var parts []string
	if json.Unmarshal([]byte(value), &parts) != nil {
		return nil
	}
	return Split([]byte(strings.Join(parts, "")))
}

// matchCellFields pairs the fields that were put in another order, and those that the saving program sets by itself.
func (s *restyler) matchCellFields() {
	removed := map[string][]int{}
	for i, key := range s.old {
		if name := cellField(key); name != "" && !s.Kept[i] {
			removed[name] = append(removed[name], i)
		}
	}
	for _, j := range s.Mapping.Fresh() {
		name := cellField(s.new[j])
		if same := removed[name]; len(same) > 0 {
			s.take(same[0], j)
			removed[name] = same[1:]
		}
	}
}

func cellField(key string) string {
	if strings.HasPrefix(key, `"cell_type":`) {
		return key
	}
	if hasPrefix(key, `"execution_count":`, `"id":`, `"metadata":`, `"outputs":`) {
		name, _, _ := strings.Cut(key, ":")
		return name
	}
	return ""
}
