package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/config"
)

func TestVersion1Opens(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("testdata/v1.yml")
	require.NoError(t, err)
	got, err := config.Parse(data)
	require.NoError(t, err)
	assert.Equal(t, config.Config{
		Storage: config.ControlPlane, Organization: "acme", Project: "shop", ProjectVersion: "1.10", Workflow: "ai", Contract: "strict",
		TracePath: ".trace", Required: true, Share: config.ShareEvidence, Lessons: true, NoSpecPrompts: true,
	}, got)
}

func TestParse(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]config.Config{
		"":                                       {},
		"# only a comment\nother: [1]\n":         {},
		"projectName: shop\n":                    {Project: "shop", Storage: config.ControlPlane},
		"\ufefftraceStorage: 'local' # mine\r\n": {Storage: config.Local},
		"requireTrace: Yes\ntraceShare: none\n":  {Required: true},
		"x: &m LOCAL\ntraceStorage: *m\n":        {Storage: config.Local},
		"tracePath:\n":                           {},
	} {
		got, err := config.Parse([]byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestBadFilesNameTheFileAndLine(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"a: 1\ntraceStorage: DISK\n":                 `line 2: traceStorage is "DISK"`,
		"projectName: p\ntrace_storage: LOCAL\n":     "line 2: trace_storage is not a key: write traceStorage",
		"traceStorage: LOCAL\ntraceStorage: LOCAL\n": "line 2: traceStorage is set twice",
		"a: 1\nb: 2\n\tc: 3\n":                       "line ",
		"- a\n":                                      "line 1: expected lines",
		"tracePath: [a]\n":                           "must be a single value",
		"traceRequired: maybe\n":                     "write true or false",
		"traceShare: all\n":                          "write attribution",
		"traceConfigVersion: 2\n":                    "upgrade Trace",
		"\xff\xfea\x00":                              "save it as UTF-8",
	} {
		dir := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(dir, ".chainloop.yaml"), []byte(text), 0o644))
		got, err := config.Load(dir)
		require.ErrorContains(t, err, want, text)
		require.ErrorContains(t, err, ".chainloop.yaml: ")
		assert.False(t, got.Enabled())
	}
}

func TestSetChangesOnlyItsOwnLines(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		before string
		value  any
		after  string
	}{
		{"", "x", "k: x\n"},
		{"# note\n\na:   1", true, "# note\n\na:   1\nk: true\n"},
		{"\ufeffk: old # why\r\nz: 1\r\n", "new", "\ufeffk: new # why\r\nz: 1\r\n"},
		{"k: 'same'\n", "same", "k: 'same'\n"},
		{"k: >\n  long\n  text\n# next\nz: 1\n", nil, "# next\nz: 1\n"},
		{"a:\n  k: inner\n", "1.10", "a:\n  k: inner\nk: \"1.10\"\n"},
		{"---\n  a: 1\n...\n", "a: b", "---\n  a: 1\n  k: 'a: b'\n...\n"},
	} {
		got, err := config.Set([]byte(c.before), "k", c.value)
		require.NoError(t, err)
		assert.Equal(t, c.after, string(got))
	}
	_, err := config.Set([]byte("{a: 1}\n"), "k", "x")
	require.ErrorContains(t, err, "one key a line")
	_, err = config.Set(nil, "k", "two\nlines")
	assert.ErrorContains(t, err, "one line")
}

func FuzzSet(f *testing.F) {
	f.Add("# c\ntraceStorage: LOCAL\nother: [1, 2]\n")
	f.Add("a: |\n  text\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := config.Parse([]byte(text)); err != nil {
			return
		}
		if edited, err := config.Set([]byte(text), config.KeyProject, "shop"); err == nil {
			got, err := config.Parse(edited)
			require.NoError(t, err)
			assert.Equal(t, "shop", got.Project)
		}
	})
}
