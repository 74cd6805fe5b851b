package lines

import (
	"slices"
	"strings"
	"sync"
)

// importLine is a line of an import statement.
type importLine struct {
	index int
	// statement is the index of the statement's first line, and module is what that imports from.
	statement int
	module    string
	// names are what the line imports. A line that only opens or closes its statement has none.
	names []string
}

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
	removed := s.removedImports(old, new)
	sources := map[int]int{}
	for _, line := range new {
		source := None
		if isFresh(line) {
			source = mainSource(line, removed)
		}
		if source != None {
			s.takeImport(source, line, removed)
		}
		if !isFresh(line) && len(line.names) > 0 {
			sources[line.statement] = s.Mapping[line.index]
		}
	}
	// The lines that open and close a statement go with its names.
	for _, line := range new {
		source, known := sources[line.statement]
		if known && isFresh(line) && len(line.names) == 0 && s.importsFrom(old, source, line.module) {
			s.take(source, line.index)
		}
	}
}

func (s *restyler) hasFreshImport() bool {
	fresh := s.Mapping.Fresh()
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
		for _, name := range line.names {
			if s.Mapping[line.index] != None {
				stayed[imported{line.module, name}]++
			}
		}
	}
	removed := map[imported]int{}
	for _, line := range old {
		for _, name := range line.names {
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
	for _, name := range line.names {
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
	for _, name := range line.names {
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
				found = append(found, importLine{index: i, statement: start, module: module, names: importedNames(text[i], module, end-start == 1)})
			}
		}
		start = end - 1
	}
	return found
}

// declaresModule knows Rust's "mod name;", which rustfmt sorts.
func declaresModule(key string) bool {
	return hasPrefix(key, "mod ", "pub mod ", "extern crate ") && strings.HasSuffix(key, ";")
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

var aliasesAndComments = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer(" as ", "=", "#", " #", "//", " //") })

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
	key = aliasesAndComments().Replace(key)
	names := strings.FieldsFunc(key, func(r rune) bool { return strings.ContainsRune(` ,;"(){}`, r) })
	names = slices.DeleteFunc(names, func(name string) bool { return name == "import" || name == "use" })
	// In any other statement, such as a call of require, the words belong together.
	isList := module != "" || (alone && strings.HasPrefix(key, "import ") && !strings.Contains(key, `"`))
	if isList || len(names) == 0 {
		return names
	}
	slices.Sort(names)
	return []string{strings.Join(names, " ")}
}
