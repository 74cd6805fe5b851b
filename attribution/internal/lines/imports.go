package lines

import (
	"maps"
	"slices"
	"strings"
)

// matchImports pairs the imports that were sorted, merged or split.
func (s *restyler) matchImports() {
	fresh := s.freshImports()
	if len(fresh) == 0 {
		return
	}
	var removed []int
	for i, isImport := range imports(s.old) {
		if isImport && !s.Kept[i] && Significant(s.old[i]) {
			removed = append(removed, i)
		}
	}
	byWords := map[string][]int{}
	for _, i := range removed {
		key := strings.Join(sortedWords(s.old[i]), " ")
		byWords[key] = append(byWords[key], i)
	}
	for _, j := range fresh {
		key := strings.Join(sortedWords(s.new[j]), " ")
		if same := byWords[key]; len(same) > 0 {
			s.take(same[0], j)
			s.found = true
			byWords[key] = same[1:]
		}
	}
	fresh = slices.DeleteFunc(fresh, func(j int) bool { return s.Mapping[j] != None })
	removed = slices.DeleteFunc(removed, func(i int) bool { return s.Kept[i] })
	s.matchRegrouped(removed, fresh)
}

func (s *restyler) freshImports() []int {
	var fresh []int
	for j, isImport := range imports(s.new) {
		if isImport && s.Mapping[j] == None && Significant(s.new[j]) {
			fresh = append(fresh, j)
		}
	}
	return fresh
}

// matchRegrouped pairs imports that name the same things in other statements. Each goes to the one that shares most with it.
func (s *restyler) matchRegrouped(removed, fresh []int) {
	if len(fresh) == 0 || len(fresh)+len(removed) > longestImport || !maps.Equal(wordSet(s.old, removed), wordSet(s.new, fresh)) {
		return
	}
	for _, j := range fresh {
		words := wordSet(s.new, []int{j})
		shared := func(i int) int {
			return len(slices.DeleteFunc(sortedWords(s.old[i]), func(word string) bool { return !words[word] }))
		}
		s.take(slices.MaxFunc(removed, func(a, b int) int { return shared(a) - shared(b) }), j)
	}
	for _, i := range removed {
		s.Kept[i] = true
	}
}

// sortedWords keeps a module's path whole, and a name together with its alias.
func sortedWords(key string) []string {
	key = strings.ReplaceAll(key, " as ", "=")
	words := strings.FieldsFunc(key, func(r rune) bool { return strings.ContainsRune(` ,;'"(){}`, r) })
	slices.Sort(words)
	return words
}

func wordSet(text Text, indexes []int) map[string]bool {
	set := map[string]bool{}
	for _, i := range indexes {
		for _, word := range sortedWords(text[i]) {
			set[word] = true
		}
	}
	return set
}
