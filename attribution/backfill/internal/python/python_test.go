package python

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func describe(edits []Edit) string {
	var words []string
	for _, edit := range edits {
		words = append(words, edit.Path)
		if edit.Append {
			words = append(words, "appends")
		}
		if edit.Content != nil {
			words = append(words, fmt.Sprintf("%q", *edit.Content))
		}
		for _, r := range edit.Replacements {
			words = append(words, fmt.Sprintf("%q>%q", r.Old, r.New))
		}
	}
	return strings.Join(words, " ")
}

var scripts = map[string]string{
	"p='a'\ns=open(p).read()\ns=s.replace('x','y').replace(\"\"\"1\n'2'\"\"\",\n  '', 1)\nopen(p,'w').write(s)":                        `a "x">"y" "1\n'2'">""`,
	"from pathlib import Path\np = Path('a')\nold = 'x'\nnew = old + '\\n' 'y'\ns = p.read_text()\nassert old in s\np.write_text(s)":   ``,
	"p = Path('a')\nold = 'x'\nnew = old + '\\n' 'y'\ns = p.read_text()\nassert old in s\np.write_text(s.replace(old, new))":           `a "x">"x\ny"`,
	"with open('a') as f:\n  s = f.read()  # it's\ns = s.replace(r'\\n', '\\d\\'é\\\n')\nwith open('a', 'w') as f:\n  f.write(s)":      `a "\\n">"\\d'é"`,
	"def sub(p, a, b):\n  s = open(p).read()\n  open(p, 'w').write(s.replace(a, b))\nsub('a', 'x', 'y')\nsub('b', 'v', 'w')":           `a "x">"y" b "v">"w"`,
	"s = open('a').read()\ndef sub(a, b):\n  global s\n  s = s.replace(a, b)\nsub('x', 'y'); sub('v', other)\nopen('a', 'w').write(s)": `a "x">"y"`,
	"f = open('a', 'w'); f.write('x'); f.write('y'); open('b', 'a').write('z'); sys.stdout.write('done')":                              `a "x" a appends "y" b appends "z"`,

	"s = open('a').read()\nprint(s.replace('x', 'y'))\nsys.stdout.write(s)":                       ``,
	"s = open('a').read().replace('x', 'y')\nopen('b', 'w').write(s)":                             ``,
	"new = 'y'\nnew += more\ns = open('a').read().replace('x', new)\nopen('a', 'w').write(s)":     ``,
	"s = open('a').read().replace('x', f'{y}')\nopen('a', 'w').write(s)":                          ``,
	"p = 'a'\nfor p in names:\n  open(p, 'w').write('x')\nopen(p, 'w').write('x')":                ``,
	"os.chdir('sub')\nopen('a', 'w').write('x')":                                                  ``,
	"def again(p):\n  again(p)\nagain('a')\nopen('a', 'w').write('x' * 3)\nopen('a', 'w').write(": ``,
}

func TestEdits(t *testing.T) {
	for script, want := range scripts {
		assert.Equal(t, want, describe(Edits(script)), script)
	}
}

func FuzzEdits(f *testing.F) {
	for script := range scripts {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, edit := range Edits(script) {
			assert.NotEmpty(t, edit.Path)
		}
	})
}
