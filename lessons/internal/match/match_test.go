package match

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/lessons/internal/manifest"
)

// entries decodes the members of a manifest's "lessons" object.
func entries(t *testing.T, members string) []manifest.Entry {
	t.Helper()
	m, err := manifest.Decode([]byte(`{"lessons":{` + members + `}}`))
	require.NoError(t, err)
	return m.Lessons
}

func bash(command string) *Action { return &Action{Tools: []string{"Bash"}, Command: command} }

func edit(path, content string) *Action {
	return &Action{Tools: []string{"Edit"}, Path: path, Content: content}
}

func TestOneLessonAgainstOneAction(t *testing.T) {
	t.Parallel()
	const (
		pytest     = `"commandRegexSources":[{"source":"\\bpytest\\b"}]`
		python     = `"pathRegexSources":[{"source":"\\.py$","flags":"i"}]`
		executable = pytest + `,"commandMatchTarget":"executable"`
		model      = pytest + `,"modelRegexSources":[{"source":"o3","flags":"i"}]`
	)
	for name, c := range map[string]struct {
		fields string
		action *Action
		want   bool
	}{
		"command pattern found":       {pytest, bash("pytest -x"), true},
		"command pattern absent":      {pytest, bash("ls"), false},
		"path pattern found":          {python, edit("/a/B.PY", ""), true},
		"path pattern absent":         {python, edit("/a/b.go", ""), false},
		"tool not listed":             {pytest, &Action{Tools: []string{"Read"}, Command: "pytest"}, false},
		"invalid regex":               {`"commandRegexSources":[{"source":"(["}]`, bash("(["), false},
		"empty regex":                 {`"commandRegexSources":[{"source":""}]`, bash("ls"), false},
		"no patterns":                 {`"tags":[]`, bash("ls"), true},
		"path-only lesson on command": {python, bash("cat a.py"), false},
		"path and content":            {python + "," + pytest, edit("a.py", "import pytest"), true},
		"path without content":        {python + "," + pytest, edit("a.py", ""), false},
		"neither command nor path":    {pytest, edit("", "pytest"), false},
		"disabled":                    {pytest + `,"disabled":true`, bash("pytest"), false},
		"damaged":                     {`"commandRegexSources":"pytest"`, bash("pytest"), false},
		"directive":                   {`"type":"directive"`, bash("ls"), false},
		"this project":                {pytest + `,"scope":"work-app"`, bash("pytest"), true},
		"another project":             {pytest + `,"scope":"work-other"`, bash("pytest"), false},
		"quoted mention":              {executable, bash(`echo "a \" pytest" 'pytest'`), false},
		"unclosed quote":              {executable, bash(`echo "pytest`), true},
		"model gate open":             {model, bash("pytest --model O3"), true},
		"model gate shut":             {model, bash("pytest"), false},
	} {
		lessons := entries(t, `"a":{"toolNames":["Bash","Edit"],`+c.fields+`}`)
		assert.Equal(t, c.want, len(Lessons(lessons, []*Action{c.action}, []string{"work-app"})) == 1, name)
	}
}

func TestShellTargetSeesWhatRuns(t *testing.T) {
	t.Parallel()
	lessons := entries(t, `"a":{"toolNames":["Bash"],"commandMatchTarget":"shell","commandRegexSources":[{"source":"pytest\\b(?!.*-q)"},{"source":"git .*2>/dev/null"}]}`)
	for command, want := range map[string]bool{
		"pytest": true, "pip install pytest": false, "pytest \\\n -q": false, `bash -lc "pytest"`: true, "pytest; ls -q": true,
		`x="$(git log 2>/dev/null)"`: true, "A=1 sudo -u ci env B=2 .venv/bin/pytest": true, "eval 'pytest'": true,
		`pytest -k "not -q"`: true, "cat <<E\npytest\nE": false, "cd a && pytest )": true, "a=1": false,
		"env env env env env pytest": true, strings.Repeat("env ", 9) + "pytest": false, "command pytest": true, "stdbuf -o L pytest": true,
		"timeout -s KILL 5 pytest": true, "env -C sub pytest": true, "setsid pytest": true, "doas -u ci pytest": true, "echo $HOME": false,
	} {
		assert.Equal(t, want, len(Lessons(lessons, []*Action{bash(command)}, nil)) == 1, command)
	}
}

func TestMatchesAreSortedByPriorityThenOrder(t *testing.T) {
	t.Parallel()
	matches := Lessons(entries(t, `"z":{"toolNames":["Bash"]},"top":{"toolNames":["Bash"],"priority":9},"a":{"toolNames":["Bash"]}`), []*Action{bash("ls")}, nil)
	require.Len(t, matches, 3)
	assert.Equal(t, []string{"top", "z", "a"}, []string{matches[0].Slug, matches[1].Slug, matches[2].Slug})
	assert.Equal(t, []any{"hint", 5, "full"}, []any{matches[1].Type, matches[1].Priority, matches[1].Target}, "defaults")
	assert.Empty(t, Lessons(entries(t, ""), []*Action{bash("ls")}, nil), "no lessons")
}

func TestBlocker(t *testing.T) {
	t.Parallel()
	matches := entries(t, `"hint":{},"first":{"type":"guard","message":"no {command}, {command}"},"second":{"type":"guard"}`)
	guard, ok := Blocker(matches, "echo $&")
	assert.True(t, ok)
	assert.Equal(t, Shown{Slug: "first", Text: "no echo $&, {command}"}, guard)

	guard, _ = Blocker(matches, strings.Repeat("é", 200))
	assert.Equal(t, "no "+strings.Repeat("é", 120)+", {command}", guard.Text)

	_, ok = Blocker(matches[:1], "ls")
	assert.False(t, ok, "a hint never blocks")
}

func FuzzTexts(f *testing.F) {
	f.Add(`sudo bash -c 'a "$(b)"' 2>&1 <<E`)
	f.Fuzz(func(t *testing.T, command string) {
		action := bash(command)
		assert.LessOrEqual(t, len(action.Texts("executable")[0]), len(command))
		assert.NotPanics(t, func() { action.Texts("shell") })
	})
}
