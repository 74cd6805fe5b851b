package lines

// InPlace returns the lines that stay in a file whatever a change does to other files.
// It leaves out those below a removed first line of a paragraph: they may have moved away with that line.
func InPlace(old, new Text) Mapping {
	carried := Carry([]Pair{{Old: old, New: new}})[0]
	saysSomething := func(i int) bool { return i < len(old) && Significant(old[i]) }
	mayHaveLeft := make([]bool, len(old))
	reach := 0
	for i := range old {
		opens := saysSomething(i) && (i == 0 || old[i-1] == "")
		if opens && !carried.Kept[i] {
			reach = longestCommon
		} else if opens && saysSomething(i+1) {
			reach = 0
		}
		if carried.Kept[i] && reach > 0 {
			mayHaveLeft[i] = true
			reach--
		}
	}
	mapping := Unmatched(len(new))
	for j, origin := range carried.Origins {
		if origin.File != None && !mayHaveLeft[origin.Line] {
			mapping[j] = origin.Line
		}
	}
	return mapping
}
