package lines

import (
	"strings"
	"unicode"
)

const (
	// longestImport bounds an import whose bracket never closes.
	longestImport = 200
	// longestGuard is how many lines of a main guard are stock.
	longestGuard = 5
)

// Stock marks the lines that anyone would write alike, so that equal ones prove
// nothing: blanks, brackets, imports, a licence notice and a main guard.
func Stock(text Text) []bool {
	stock := imports(text)
	for i := range licenceLength(text) {
		stock[i] = true
	}
	for i, key := range text {
		if !Significant(key) || isPreamble(key) {
			stock[i] = true
		}
		if !strings.HasPrefix(key, "if __name__==") && !strings.HasPrefix(key, "if(require.main===") {
			continue
		}
		for k := i; k < min(len(text), i+longestGuard) && text[k] != ""; k++ {
			stock[k] = true
		}
	}
	return stock
}

func isPreamble(key string) bool {
	switch key[0] {
	case 'p', '#', '<', '"', '\'':
		return hasPrefix(key, "package ", "#!", "<?php", "#pragma once", `"use strict"`, "'use strict'")
	}
	return false
}

// OnlyKeywords knows lines such as "return nil, err" and "} else {".
func OnlyKeywords(key string) bool {
	const keywords = " 0 1 as break catch classmethod close continue default defer do done e else end err error except exception f false fi finally" +
		" helper if lock mu nil none null ok override parallel pass property raise return self staticmethod t test then this throw true try unlock "
	for word := range strings.FieldsFuncSeq(strings.ToLower(key), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
		if !strings.Contains(keywords, " "+word+" ") {
			return false
		}
	}
	return true
}

// CountOwn counts the lines at some indexes that are not [Stock].
func CountOwn(stock []bool, indexes []int) int {
	count := 0
	for _, i := range indexes {
		if !stock[i] {
			count++
		}
	}
	return count
}

// ownLines counts all lines of a text that are not stock.
func ownLines(text Text) int { return len(unmarked(Stock(text))) }

// imports marks the lines of import statements.
func imports(text Text) []bool {
	marks := make([]bool, len(text))
	for i := 0; i < len(text); i++ {
		if !startsImport(text[i]) {
			continue
		}
		depth := 0
		for end := min(len(text), i+longestImport); i < end; i++ {
			marks[i] = true
			depth += bracketBalance(text[i])
			if depth <= 0 {
				break
			}
		}
	}
	return marks
}

func startsImport(key string) bool {
	const shortest = 4
	if len(key) < shortest {
		return false
	}
	switch key[:shortest] {
	case "impo":
		return hasPrefix(key, "import ", "import{", "import*", `import"`, "import'") || key == "import(" || isGoImportList(key)
	case "from":
		return hasPrefix(key, "from ", "from.") && strings.Contains(key, "import")
	case "use ", "usin", "pub ", "pub(":
		isStatement := strings.HasSuffix(key, ";") || strings.HasSuffix(key, "{")
		return isStatement && hasPrefix(key, "use ", "using ", "pub use ", "pub(crate)use ")
	case "cons":
		return strings.HasPrefix(key, "const") && strings.Contains(key, "=require(")
	case "#inc", "#imp", "@imp", "requ", "expo":
		return hasPrefix(key, "#include", "#import", "@import", `require"`, "require'", "export*from")
	}
	return false
}

// isGoImportList tells Go's list in one line from JavaScript's call of import.
func isGoImportList(key string) bool {
	return strings.HasPrefix(key, `import("`) && strings.Contains(key, `";`)
}

// bracketBalance is how many more round and curly brackets a line opens than it closes.
func bracketBalance(key string) int {
	balance := 0
	for i := range len(key) {
		switch key[i] {
		case '(', '{':
			balance++
		case ')', '}':
			balance--
		}
	}
	return balance
}

// licenceLength returns the length of the comment at the top of a file, if that is a licence notice.
func licenceLength(text Text) int {
	length := 0
	inBlock := false
	for _, key := range text {
		if strings.HasPrefix(key, "/*") || strings.HasPrefix(key, "<!--") {
			inBlock = true
		}
		if !inBlock && !hasPrefix(key, "//", "#", "--", ";") {
			break
		}
		if strings.HasSuffix(key, "*/") || strings.HasSuffix(key, "-->") {
			inBlock = false
		}
		length++
	}
	head := strings.ToLower(strings.Join(text[:length], " "))
	if strings.Contains(head, "copyright") || strings.Contains(head, "licen") {
		return length
	}
	return 0
}

func hasPrefix(key string, prefixes ...string) bool {
	if key == "" {
		return false
	}
	for _, prefix := range prefixes {
		// The first byte mostly decides, and costs no call.
		if key[0] == prefix[0] && strings.HasPrefix(key, prefix) {
			return true
		}
	}
	return false
}
