package lines

// Recognise filters a mapping from an earlier version to text, for the open
// lines, which nothing else explains. It returns those that are the earlier
// version's lines and not merely equal to them.
//
// A significant line counts by itself if the version is near, meaning that the text
// is known to continue it. Otherwise it must stand at the same place: in a run
// that reaches a settled line or an end of the file, or is a block. A blank or
// a bracket counts unless all the significant lines round it are someone else's.
func Recognise(text Text, open []int, mapping Mapping, oldLength int, near bool) []int {
	isOpen := make([]bool, len(text))
	for _, j := range open {
		isOpen[j] = true
	}
	placed := placedLines(text, isOpen, mapping, oldLength)
	var found []int
	for _, block := range Blocks(open) {
		var matched []int
		for _, j := range block {
			if mapping[j] != None && (near || placed[j] || !Significant(text[j])) {
				matched = append(matched, j)
			}
		}
		whole := len(matched) == len(block) && placed[block[0]]
		if text.CountSignificant(matched) > 0 || whole || (near && text.CountSignificant(block) == 0) {
			found = append(found, matched...)
		}
	}
	return found
}

func placedLines(text Text, isOpen []bool, mapping Mapping, oldLength int) []bool {
	placed := make([]bool, len(text))
	for start, end := 0, 0; start < len(text); start = end {
		end = start + 1
		if mapping[start] == None {
			continue
		}
		for end < len(text) && mapping[end] != None && (mapping[end]-mapping[end-1])&^1 == 0 {
			end++
		}
		anchored := (start == 0 && mapping[0] == 0) || (end == len(text) && mapping[end-1] == oldLength-1)
		significant := 0
		for j := start; j < end; j++ {
			anchored = anchored || !isOpen[j]
			if Significant(text[j]) {
				significant++
			}
		}
		for j := start; j < end; j++ {
			placed[j] = anchored || significant >= MinMove
		}
	}
	return placed
}

// Without returns the ascending indexes of all that are not in some.
func Without(all, some []int) []int {
	var rest []int
	for _, j := range all {
		for len(some) > 0 && some[0] < j {
			some = some[1:]
		}
		if len(some) == 0 || some[0] != j {
			rest = append(rest, j)
		}
	}
	return rest
}

// WithoutIdioms drops, from the lines that [Recognise] found, the short runs that end
// something else in each version: two functions may well end in the same few lines.
func WithoutIdioms(old, new Text, mapping Mapping, found []int) []int {
	const differing = 2
	matched := make([]bool, len(old))
	for _, i := range mapping {
		if i != None {
			matched[i] = true
		}
	}
	var rest []int
	for _, run := range Blocks(found) {
		isIdiom := new.CountSignificant(run) <= longestIdiom
		for n := 1; n <= differing && isIdiom; n++ {
			i := mapping[run[0]] - n
			j := run[0] - n
			isIdiom = min(i, j) >= 0 && !matched[i] && mapping[j] == None && Significant(old[i]) && Significant(new[j])
		}
		if !isIdiom {
			rest = append(rest, run...)
		}
	}
	return rest
}
