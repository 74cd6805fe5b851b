package lines

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFormattersSpellingKeepsEveryLine(t *testing.T) {
	t.Parallel()
	for old, new := range map[string]string{
		"type M = 'a' | 'b'":                         "type M =\n| \"a\"\n| \"b\";",
		"if (a) { go('x'); end() }":                  "if (a) {\ngo(\"x\");\nend();\n}",
		"a{color:#FFF;opacity:.5}":                   "a {\ncolor: #fff;\nopacity: 0.5;\n}",
		"a: 'don''t'":                                `a: "don't"`,
		`"x = load('a')\n",`:                         `"x = load(\"a\")\n",`,
		"# List\n\n- [X] done":                       "# List\n\n- [x] done",
		"mask = 0Xff":                                "mask = 0xFF",
		"<!DOCTYPE html>":                            "<!doctype html>",
		"<img src='a' alt='b'>":                      "<img\nsrc=\"a\"\nalt=\"b\"\n/>",
		"<p>See <a>it</a></p>":                       "<p>\nSee{\" \"}\n<a>it</a>\n</p>",
		"{ok && <B k='a' />}":                        "{ok && (\n<B k=\"a\" />\n)}",
		"class A():":                                 "class A:",
		"* an *odd* and __big__ one":                 "- an _odd_ and **big** one",
		"*   **Name:** value":                        "- **Name:** value",
		"|-|-|":                                      "| --- | --- |",
		"x = 1.50 + 1E5 + 2e+03 + 5.":                "x = 1.5 + 1e5 + 2e3 + 5.0",
		"x = 0O17 + 10J":                             "x = 0o17 + 10j",
		`s = U'a' + F'{b}' + f'c' + BR'\d' + '\xAB'`: `s = "a" + f"{b}" + "c" + Rb"\d" + "\xab"`,
		`'''Doc.'''`:                                 `"""Doc."""`,
		"f(a='one '\n f'{two}')":                     "f(a=f\"one {two}\")",
		"t = (new Date).getTime() + new Foo":         "t = new Date().getTime() + new Foo();",
		"pos++ // the low half":                      "pos++; // the low half",
		"A, /* a */":                                 "A /* a */,",
		"if ((/x/).test(a)) go()":                    "if (/x/.test(a)) go();",
		"}, {":                                       "},\n{",
		"[\n'a',\n'b'\n].map(f)":                     `["a", "b"].map(f);`,
		"<DIV CLASS=a id='b'>":                       `<div class="a" id="b">`,
		"A:HOVER{COLOR:RED;margin:0 .50EM 1.0px}":    "a:hover {\ncolor: RED;\nmargin: 0 0.5em 1px;\n}",
		"Title\n=====\n\nPart\n----":                 "# Title\n\n## Part",
		"## Part ##\n\n***\n\n+ one":                 "## Part\n\n---\n\n- one",
		"1) one\n1) two":                             "1. one\n2. two",
		"a | b\n--|--\nsnake\\_case | 2":             "| a | b |\n| --- | --- |\n| snake_case | 2 |",
		"-\n  name: 'a'":                             `- name: "a"`,
		"package p\nx := []*T{&T{1}, &T{2}}":         "package p\nx := []*T{{1}, {2}}",
		"package p\nfor i, _ := range s[1:len(s)] {": "package p\nfor i := range s[1:] {",
		"package p\nfunc (t T) f() (*int) {":         "package p\nfunc (t T) f() *int {",
		"package p\n//  * one\n//  2) two":           "package p\n//   - one\n//  2. two",
		"fn f() {\nxs.map(|x| { x + 1 })":            "fn f() {\nxs.map(|x| x + 1)",
		"mod b;\nmod a;\nuse x::{Z};":                "mod a;\nmod b;\nuse x::Z;",
		"import sys, os, re\nfrom . import b\nfrom . import a, unused": "import os\nimport sys\nfrom . import a, b",
		"from a import C, B as b":                                      "from a import (\nB as b,\n)\nfrom a import (\nC,\n)",
	} {
		assert.Empty(t, Align(Split([]byte(old)), Split([]byte(new))).Mapping.Fresh(), new)
	}
}

func TestSpellingOfAnotherLanguageIsAnEdit(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"v = (base", "* rate)", "- rate)"},
		{"def f():", "MAX = 1", "max = 1"},
		{"def f():", "x = 1.0", "x = 1"},
		{"def f():", "say('{a}')", "say(f'{a}')"},
		{"package p", "Foo{1},", "Bar{1},"},
		{"package p", "{1},", "Bar{1},"},
		{"color: red;", "content: a;", "content: A;"},
		{"Some text", "Title", "# Title"},
		{"Some text", "## Title", "# Title"},
		{"import os", "import re", "import os"},
	} {
		assert.Equal(t, Mapping{0, None}, Align(text(c[0]+"|"+c[1]), text(c[0]+"|"+c[2])).Mapping, c[2])
	}
}

func TestSortedImportsKeepTheirOwnersBesideANewOne(t *testing.T) {
	t.Parallel()
	old := text("from b import y, x|import sys, os")
	assert.Equal(t, Mapping{1, None, 1, 0}, Align(old, text("import os|import re|import sys|from b import x, y")).Mapping)
}

func TestEditsThatLookLikeSpelling(t *testing.T) {
	t.Parallel()
	for old, new := range map[string]string{
		"- rate":        "rate",
		"*p = 1":        "p = 1",
		"go 1.2":        "go 1.20",
		"x = 10.5":      "x = 1.5",
		"x = a || b":    "x = a | b",
		"color: #FFF":   "color: #ffe",
		"name = Face":   "name = face",
		"let _name = 1": "let name = 1",
	} {
		assert.Equal(t, Mapping{None}, Align(Split([]byte(old)), Split([]byte(new))).Mapping, new)
	}
}
