package modeltext

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/attribution/internal/lines"
)

// scene is a call, and the file "app.py" before and after it. Want has A for a traced line, ? for another new one and . for an old one.
type scene struct {
	script, input, draft string
	placed               string
	target               bool
	// elsewhere is set when the call does not even hold a part of the file's name.
	elsewhere      bool
	old, new, want string
}

func (s scene) trace() (string, Traced) {
	call := NewCall()
	if !s.elsewhere {
		call.AddScript("NAME=app")
	}
	call.AddScript(s.script)
	call.AddInput(s.input)
	call.AddDraft(s.draft)
	pair := lines.Pair{Old: lines.Split([]byte(s.old)), New: lines.Split([]byte(s.new))}
	carried := lines.Carry([]lines.Pair{pair})[0]
	placed := map[string]bool{}
	for _, key := range lines.Split([]byte(s.placed)) {
		placed[key] = true
	}
	traced := call.Trace(Change{Path: "src/app.py", Target: s.target, Placed: placed, Old: pair.Old, New: pair.New, Added: carried.Fresh(), Removed: carried.Removed()})
	got := slices.Repeat([]byte("."), len(pair.New))
	for _, j := range carried.Fresh() {
		got[j] = '?'
	}
	for _, j := range traced.Added {
		got[j] = 'A'
	}
	return string(got), traced
}

const generator = `import os
import sys
# Writes the total
TEXT = """def total(items):
    return sum(items)

"""
if __name__ == '__main__':
    open(sys.argv[1], 'w').write(TEXT)
`

func TestTrace(t *testing.T) {
	t.Parallel()
	const header = "import json\nimport os\nimport sys\n"
	for name, s := range map[string]scene{
		"a string":              {script: `printf 'x = 1\ny = 2\n' > $OUT`, new: "x = 1\ny = 2\n", want: "AA"},
		"a long string":         {script: generator, new: "def total(items):\n    return sum(items)\n\n", want: "AAA"},
		"escapes":               {script: `printf 'caf\303\251 = "\u00e9"\n' > $F`, new: "café = \"é\"\n", want: "A"},
		"a script in a string":  {script: `$SHELL -c 'echo own >> app.py'`, new: "mine = 1\nown\n", want: "?A"},
		"a bare echo":           {script: `echo own >> app.py`, new: "own\nmine = 1\n", want: "A?"},
		"an inline script":      {script: "python3 - <<'E'\nopen(p, 'w').write('one = 1\\nnew = 2\\n')\nE\nnpm test", new: "one = 1\nnew = 2\n", want: "AA"},
		"python -c":             {script: `python3 -c "import os; print(\"a = 1\")" > $F`, new: "a = 1\n", want: "A"},
		"a here-document":       {script: "cat > $F <<'E'\nit's = f(a, b)\n}\nE\nprettier -w .", new: "it's = f(\n  a,\n  b,\n);\n}\n", want: "AAAAA"},
		"sorted and respelled":  {script: "cat > app.py <<'E'\nfrom a import c, b\nx = .50\nE\nruff format", target: true, new: "from a import b, c\nx = 0.5\nmine = 1\n", want: "AA?"},
		"a loop":                {script: `for i in $(seq 9); do echo "value_$i = make($i)"; done > $F`, new: "value_7 = make(7)\n", want: "A"},
		"a format string":       {script: "for n in ['user', 'team']:\n  write(f'def get_{n}(self):\\n  return self.{n}\\n')", new: "def get_team(self):\n  return self.team\n", want: "AA"},
		"a concatenation":       {script: `for (n of ["big"]) write("let " + n + " = 0;\n")`, new: "let big = 0;\n", want: "A"},
		"a foreign value":       {script: `echo "name = $(whoami)"`, new: "name = root\n", want: "?"},
		"a key set in JSON":     {script: `d["scripts"]["lint"] = "eslint ."`, input: "app.py", new: `"lint": "eslint ."`, want: "A"},
		"an MCP input":          {input: "b.py\nx = 1\n\ny = 2\n", new: "x = 1\n\ny = 2\n", want: "AAA"},
		"a notebook's spelling": {input: "x = 1\ny = 2", new: "\"x = 1\\n\",\n\"y = 2\"\n", want: "AA"},

		"a file that it has no way to": {script: `echo 'x = 1' > report`, elsewhere: true, new: "x = 1\n", want: "?"},
		"an input for another place":   {input: "Bug report\nimport os\nx = 1\n", elsewhere: true, new: "import os\nx = 1\n", want: "??"},
		"an input for a symbol":        {input: "total\nx = 1\ny = 2\n", elsewhere: true, new: "x = 1\ny = 2\n", want: "AA"},
		"an input that is a script":    {input: "for f in glob('*.py'):\n  open(f, 'a').write('x = 1\\n')", elsewhere: true, new: "x = 1\n", want: "A"},
		"a name from a list":           {script: "for f in json.load(list):\n  open(f, 'a').write('x = 1\\n')", elsewhere: true, new: "x = 1\n", want: "A"},
		"a line that sed inserts":      {script: `find . -exec sed -i '1i import log' {} +`, elsewhere: true, new: "import log\n", want: "A"},
		"a line that sed puts first":   {script: `sed -i '1s/^/import log\n/' src/*`, elsewhere: true, new: "import log\n", want: "A"},
		"a key for files of its kind":  {script: "for f in glob('*.py'):\n  d['save'] = 'Save'\n  dump(d, f)", elsewhere: true, new: "\"save\": \"Save\"\n", want: "A"},
		"a line that awk inserts":      {script: `for f in *.py; do awk '{print} /def/{print "trace()"}' $f > $f.new; done`, elsewhere: true, new: "trace()\n", want: "A"},
		"files of another kind":        {script: `echo 'x = 1' | tee -a *.md`, elsewhere: true, new: "x = 1\n", want: "?"},
		"files of its kind":            {script: `for f in src/*.py; do echo 'x = 1' >> $f; done`, elsewhere: true, new: "x = 1\n", want: "A"},
		"files that it lists":          {script: `for f in $(git ls-files); do echo 'x = 1' >> $f; done`, elsewhere: true, new: "x = 1\n", want: "A"},
		"an edit that says which line": {input: "fetchUser\nloadUser", elsewhere: true, old: "u = fetchUser(id)\n", new: "u = loadUser(id)\n", want: "A"},

		"a rename":               {script: `sed -i 's/^base_/moved_/' *.py`, old: "base_1 = f(1)\nbase_2 = f(2)\n", new: "moved_1 = f(1)\nmoved_2 = f(2)\n", want: "AA"},
		"a word boundary":        {script: `re.sub(r'\bfetchUser\b', 'loadUser', s)`, old: "u = fetchUser(id)\n", new: "u = loadUser(id)\n", want: "A"},
		"inside a word":          {script: `sed -i s/colour/color/ *`, old: "bgcolours = 1\n", new: "bgcolors = 1\n", want: "A"},
		"a pattern":              {script: `sed -i 's/version = .*/version = "2.1"/' *`, old: "version = \"1.9\" # now\n", new: "version = \"2.1\"\n", want: "A"},
		"a suffix":               {script: `sed -i 's/$/  # noqa/' app.py`, target: true, old: "x = 1\n", new: "x = 1  # noqa\n", want: "A"},
		"an operator":            {script: `sed -i 's/==/!=/' app.py`, target: true, old: "if a == b:\n", new: "if a != b:\n", want: "A"},
		"swapped arguments":      {script: `sed -E -i 's/\((.*), (.*)\)/(\2, \1)/' app.py`, target: true, old: "f(a, b)\n", new: "f(b, a)\n", want: "A"},
		"a word taken out":       {script: `sed -i 's/async //' *.py`, old: "async def f():\n", new: "def f():\n", want: "A"},
		"an edit beside a save":  {script: `sed -i s/old/new/ app.py`, target: true, old: "old = 1\nb = 2\n", new: "new = 1\nb = mine\n", want: "A?"},
		"a linter's fix":         {script: `ruff check --fix app.py`, old: "from a import b, c\nlet = 1\n", new: "from a import b\nconst = 1\n", want: ".?"},
		"a save during tests":    {script: `pytest -q tests/total.py`, old: "x = 1\n", new: "x = total\npytest\n", want: "??"},
		"a script's own imports": {script: generator, new: "import os\nimport sys\nif __name__ == '__main__':\n", want: "???"},
		"a script's comment":     {script: generator, new: "# Writes the total\n", want: "?"},
		"one word of a string":   {script: generator, new: "return\n", want: "?"},
		"a stock line by chance": {script: generator, new: "def mine(items):\n    return sum(items)\n", want: "??"},

		"a sign, in many files":   {script: `sed -i '2s/^/# /' *.py`, old: "a = 1\n", new: "# a = 1\nmine = 2\n", want: "A?"},
		"a number, in many files": {script: `sed -i s/17/99/ *`, old: "a = 17\n", new: "a = 99\n", want: "A"},
		"a lone brace":            {script: `echo '}' >> app.py; ./test`, target: true, new: "}\n", want: "A"},
		"a test's message":        {script: `echo 'all done' >&2; ./test > /dev/null`, new: "all done\n", want: "?"},
		"a commit's message":      {script: `./gen > log; git commit -m 'Fix the parser'`, new: "- Fix the parser\n", want: "?"},
		"a pattern to search for": {script: `./gen | grep 'def main' > log`, new: "def main():\n", want: "?"},
		"a template with no word": {script: `x=1; echo "$x=$y" > log`, new: "x = 2\n", want: "?"},

		"a word of a message":        {script: `./test app.py > log; echo "running all tests"`, old: "fail('no base')\n", new: "fail('no tests')\n", want: "?"},
		"a number of a message":      {script: `python3 app.py > log; echo "exit 3"`, old: "round(x, 2)\n", new: "round(x, 3)\n", want: "?"},
		"a number of a query":        {input: "TIMEOUT = 30\napp.py", old: "round(x, 2)\n", new: "round(x, 30)\n", want: "?"},
		"a message's word taken out": {script: `echo "running the tests" > log`, old: "run_all_tests()\n", new: "run_all()\n", want: "?"},
		"a word of the next command": {script: `sed -i s/old/new/ app.py; ./test | tail -20`, target: true, old: "old = 1\nb = 2\n", new: "new = 1\nb = 20\n", want: "A?"},
		"a value after a group":      {script: `write('app.py', re.sub(r'(port: )\d+', r'\g<1>9090', s))`, old: "port: 80 # web\n", new: "port: 9090 # web\n", want: "A"},
		"a value for a field":        {script: `awk '$1=="port"{$3=90}1' t > app.py`, target: true, old: "port = 80\n", new: "port = 90\n", want: "A"},
		"a number after a group":     {script: `sed -i -E 's/(port: )[0-9]+/\190/' *.py`, old: "port: 80\n", new: "port: 90\n", want: "A"},
		"words round a group":        {script: `sed -i -E 's/(def .*):/async \1 -> dict:/' *.py`, old: "def f():\n", new: "async def f() -> dict:\n", want: "A"},
		"a pair of variables":        {script: `A=fetch; B=load; for f in *.py; do sed -i "s/$A/$B/" $f; done`, old: "u = fetch(id)\n", new: "u = load(id)\n", want: "A"},
		"a value without quotes":     {script: `yq -i .port=9090 app.py`, target: true, old: "port: 80 # web\n", new: "port: 9090 # web\n", want: "A"},

		"text for another file": {script: "cat > b.py <<'E'\n" + header + "E\npytest", placed: header, new: header, want: "???"},
		"text for both files":   {script: "echo 'x = 1' | tee b.py app.py; pytest", placed: "x = 1\n", new: "x = 1\n", want: "A"},

		"a copied draft":        {draft: header + "run()\n", new: header + "run()\n", want: "AAAA"},
		"a patch":               {draft: "+++ b/src/app.py\n@@ -1 +1,2 @@\n a\n+b = 2\n", old: "a\n", new: "a\nb = 2\n", want: ".A"},
		"a draft's header":      {draft: header + "run()\n", new: header + "mine = 1\nmore = 2\n", want: "?????"},
		"one import of a draft": {draft: header + "run()\n", new: "import os\n", want: "?"},
	} {
		got, _ := s.trace()
		assert.Equal(t, s.want, got, name)
	}
}

func TestRemovedLinesNeedProofToo(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]bool{"sed -i 1d app.py": true, "os.remove('src/app.py')": true, "pytest app.py": false, "rm myapp.py": false} {
		_, traced := scene{script: script, old: "a = 1\n"}.trace()
		assert.Equal(t, want, traced.Removed, script)
	}
}

func FuzzTrace(f *testing.F) {
	f.Add(generator, "a = 1\n", "a = 2\n")
	f.Add("sh -c \"cat <<'E\\", "", "\\")
	f.Fuzz(func(t *testing.T, script, old, new string) {
		_, traced := scene{script: script, draft: cmp.Or(old, script), old: old, new: new}.trace()
		assert.True(t, slices.IsSorted(traced.Added))
	})
}
