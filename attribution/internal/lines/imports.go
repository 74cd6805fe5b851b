package lines

import (
	"slices"
	"sort"
	"strings"
)

// importLine is a line of an import statement.
type importLine struct {
	key   string
	index int
	// statement is the index of the statement's first line, and module is what that imports from.
	statement int
	module    string
	// alone means that the statement has no other line.
	alone bool
}

// names are what the line imports. A line that only opens or closes its statement has none.
func (l importLine) names() []string { return importedNames(l.key, l.module, l.alone) }

// imported is one name of one module.
type imported struct{ module, name string }

// matchImports pairs the imports that were sorted, merged, split or pruned: those whose names all stood in removed ones.
func (s *restyler) matchImports() {
	isFresh := func(line importLine) bool { return s.Mapping[line.index] == None }
	if !s.hasFreshImport() {
		return
	}
	new := importLines(s.new)
	old := importLines(s.old)
	if s.mayHaveLeftImport(old, new) {
		removed := s.removedImports(old, new)
		for _, line := range new {
			if !isFresh(line) {
				continue
			}
			if source := mainSource(line, removed); source != None {
				s.takeImport(source, line, removed)
			}
		}
	}
	// The lines that open and close a statement go with its names.
	sources := map[int]int{}
	for _, line := range new {
		if !isFresh(line) || len(line.names()) > 0 {
			continue
		}
		if _, known := sources[line.statement]; !known {
			sources[line.statement] = s.lastSource(new, line.statement)
		}
		if source := sources[line.statement]; source != None && s.importsFrom(old, source, line.module) {
			s.take(source, line.index)
		}
	}
}

// mayHaveLeftImport spares most files the names of all their imports. It reports
// whether a fresh line has one of its names from an old line that does not simply stay.
func (s *restyler) mayHaveLeftImport(old, new []importLine) bool {
	staying := make([]*importLine, len(s.old))
	for n, line := range new {
		if i := s.Mapping[line.index]; i != None {
			staying[i] = &new[n]
		}
	}
	left := map[imported]bool{}
	for _, line := range old {
		if same := staying[line.index]; same != nil && same.key == line.key && same.module == line.module && same.alone == line.alone {
			continue
		}
		for _, name := range line.names() {
			left[imported{line.module, name}] = true
		}
	}
	return len(left) > 0 && slices.ContainsFunc(new, func(line importLine) bool {
		return s.Mapping[line.index] == None && slices.ContainsFunc(line.names(), func(name string) bool { return left[imported{line.module, name}] })
	})
}

// lastSource returns the old line of a statement's last paired line with names, or [None].
func (s *restyler) lastSource(new []importLine, statement int) int {
	end := sort.Search(len(new), func(n int) bool { return new[n].statement > statement })
	for n := end - 1; n >= 0 && new[n].statement == statement; n-- {
		if source := s.Mapping[new[n].index]; source != None && len(new[n].names()) > 0 {
			return source
		}
	}
	return None
}

func (s *restyler) hasFreshImport() bool {
	fresh := s.fresh()
	if len(fresh) == 0 {
		return false
	}
	marks := imports(s.new[:fresh[len(fresh)-1]+1])
	return slices.ContainsFunc(fresh, func(j int) bool { return Significant(s.new[j]) && (marks[j] || declaresModule(s.new[j])) })
}

func (s *restyler) importsFrom(old []importLine, index int, module string) bool {
	return slices.ContainsFunc(old, func(line importLine) bool { return line.index == index && line.module == module })
}

// removedImports gives the old line of each name that no paired line imports.
func (s *restyler) removedImports(old, new []importLine) map[imported]int {
	stayed := map[imported]int{}
	for _, line := range new {
		for _, name := range line.names() {
			if s.Mapping[line.index] != None {
				stayed[imported{line.module, name}]++
			}
		}
	}
	removed := map[imported]int{}
	for _, line := range old {
		for _, name := range line.names() {
			key := imported{line.module, name}
			stayed[key]--
			if _, known := removed[key]; stayed[key] < 0 && (!known || !s.Kept[line.index]) {
				removed[key] = line.index
			}
		}
	}
	return removed
}

// mainSource returns the old line that gives a line most of its names, or [None] if one of them is new.
func mainSource(line importLine, removed map[imported]int) int {
	best := None
	shares := map[int]int{}
	for _, name := range line.names() {
		source, found := removed[imported{line.module, name}]
		if !found {
			return None
		}
		shares[source]++
		if shares[source] > shares[best] {
			best = source
		}
	}
	return best
}

func (s *restyler) takeImport(source int, line importLine, removed map[imported]int) {
	s.take(source, line.index)
	s.found = true
	for _, name := range line.names() {
		key := imported{line.module, name}
		if i, found := removed[key]; found {
			s.Kept[i] = true
		}
		delete(removed, key)
	}
}

// importLines returns the significant lines of a text's import statements.
func importLines(text Text) []importLine {
	var found []importLine
	marks := imports(text)
	for start := 0; start < len(text); start++ {
		if !marks[start] && !declaresModule(text[start]) {
			continue
		}
		end := start + 1
		for end < len(text) && marks[end] && !startsImport(text[end]) {
			end++
		}
		module := moduleOf(strings.Join(text[start:end], " "))
		for i := start; i < end; i++ {
			if Significant(text[i]) {
				found = append(found, importLine{key: text[i], index: i, statement: start, module: module, alone: end-start == 1})
			}
		}
		start = end - 1
	}
	return found
}

// declaresModule knows Rust's "mod name;", which rustfmt sorts.
func declaresModule(key string) bool {
	return strings.HasSuffix(key, ";") && hasPrefix(key, "mod ", "pub mod ", "extern crate ")
}

// moduleOf returns the words that name a statement's module, or "" if it imports whole modules.
func moduleOf(statement string) string {
	statement = Unstyled(statement)
	switch {
	case strings.HasPrefix(statement, "from"):
		module, _ := cutFrom(statement)
		return module
	case strings.Contains(statement, `from"`):
		_, rest, _ := strings.Cut(statement, `from"`)
		module, _, _ := strings.Cut(rest, `"`)
		return module
	case strings.Contains(statement, "::"):
		path, _, _ := strings.Cut(statement, "{")
		path = path[:max(0, strings.LastIndex(path, "::"))]
		return path[strings.LastIndexAny(path, " )")+1:] + "::"
	}
	return ""
}

// cutFrom parts Python's "from module import names".
func cutFrom(key string) (module, names string) {
	key = strings.Replace(key, ".import ", ". import ", 1)
	key = strings.Replace(key, ".import(", ". import(", 1)
	module, names, _ = strings.Cut(key, " import")
	return module, names
}

// importedNames keeps a path whole, and a name together with its alias.
func importedNames(key, module string, alone bool) []string {
	key = Unstyled(key)
	switch {
	case isGoImportList(key):
		var names []string
		for part := range strings.SplitSeq(strings.TrimPrefix(key, "import"), ";") {
			names = append(names, importedNames(part, module, false)...)
		}
		return names
	case strings.HasSuffix(module, "::"):
		key = strings.Replace(key, module, " ", 1)
	case module != "" && strings.HasPrefix(key, "from") && strings.Contains(key, "import"):
		_, key = cutFrom(key)
	case module != "":
		key = strings.Replace(key, `from"`+module+`"`, " ", 1)
	}
	key = strings.ReplaceAll(key, " as ", "=")
	key = strings.ReplaceAll(key, "#", " #")
	key = strings.ReplaceAll(key, "//", " //")
	names := strings.FieldsFunc(key, partsNames)
	names = slices.DeleteFunc(names, func(name string) bool { return name == "import" || name == "use" })
	// In any other statement, such as a call of require, the words belong together.
	isList := module != "" || (alone && strings.HasPrefix(key, "import ") && !strings.Contains(key, `"`))
	if isList || len(names) == 0 {
		return names
	}
	slices.Sort(names)
	return []string{strings.Join(names, " ")}
}

func partsNames(r rune) bool {
	switch r {
	case ' ', ',', ';', '"', '(', ')', '{', '}':
		return true
	}
	return false
}
