package lines

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFormattersSpellingKeepsEveryLine(t *testing.T) {
	t.Parallel()
	for old, new := range map[string]string{
		"type M = 'a' | 'b'":         "type M =\n| \"a\"\n| \"b\";",
		"if (a) { go('x'); end() }":  "if (a) {\ngo(\"x\");\nend();\n}",
		"a{color:#FFF;opacity:.5}":   "a {\ncolor: #fff;\nopacity: 0.5;\n}",
		"mask = 0Xff":                "mask = 0xFF",
		"<!DOCTYPE html>":            "<!doctype html>",
		"<img src='a' alt='b'>":      "<img\nsrc=\"a\"\nalt=\"b\"\n/>",
		"<p>See <a>it</a></p>":       "<p>\nSee{\" \"}\n<a>it</a>\n</p>",
		"{ok && <B k='a' />}":        "{ok && (\n<B k=\"a\" />\n)}",
		"class A():":                 "class A:",
		"* an *odd* and __big__ one": "- an _odd_ and **big** one",
		"*   **Name:** value":        "- **Name:** value",
		"|-|-|":                      "| --- | --- |",
	} {
		assert.Empty(t, Align(Split([]byte(old)), Split([]byte(new))).Mapping.Fresh(), new)
	}
}

func TestEditsThatLookLikeSpelling(t *testing.T) {
	t.Parallel()
	for old, new := range map[string]string{
		"* rate":        "- rate",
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
