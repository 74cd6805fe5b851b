package hookfile_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trace/trace/tracecore/hookfile"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func grouped(matcher string, events ...string) hookfile.Set {
	set := hookfile.Set{Agent: "demo"}
	for _, event := range events {
		set.Hooks = append(set.Hooks, hookfile.Grouped(event, matcher, hookfile.Handler{Command: hookfile.Command("demo")}))
	}
	return set
}

func flat() hookfile.Set {
	return hookfile.Set{
		Agent:    "demo",
		Hooks:    []hookfile.Hook{{Event: "Pre", Entry: hookfile.Handler{Command: "trace-hook demo", Matcher: "Write"}}},
		Preamble: []hookfile.Member{{Name: "version", Value: 1}},
	}
}

var userFiles = []string{
	"{}", "{}\n", "{\n}\n", "{ }", "\xef\xbb\xbf{\r\n\t\"a\": 1\r\n}\r\n", `{"a":1}`, `{"a":1,}`,
	"{\n  \"hooks\": {}\n}\n", "{\n  \"hooks\": {\n  }\n}\n", `{"hooks":{"Pre":[]}}`, `{ "hooks": { "Post": [ ] } }`,
	"// top\n{\n  \"a\": 1 // one\n}\n// end", "{\n  // only a comment  \n}\n", "{/* c */}", "// top\n{}",
	"{\n    \"hooks\": {\n        \"Pre\": [\n            {\"hooks\": [{\"command\": \"mine\"}]}, // why\n        ],\n    },\n    \"z\": \"é\"\n}",
	`{"hooks":{"Pre":[{"hooks":[{"command":"trace-hook demo2"}]}],"disabled":["x"],"enabled":true}}`,
	`{"hooks":{"Pre":[1,null,{"hooks":[]}]},"hooks":{"Post":[{"command":"echo trace-hook demo"}]}}`,
}

func TestAddThenRemoveRestoresTheBytes(t *testing.T) {
	t.Parallel()
	for _, original := range userFiles {
		set := grouped("Write", "Pre", "Post")
		added, err := set.Add([]byte(original))
		require.NoError(t, err, original)
		assert.Equal(t, 2, strings.Count(string(added), hookfile.Command("demo")), "%s", added)
		if strings.Contains(original, "\r\n") {
			assert.NotContains(t, strings.ReplaceAll(string(added), "\r\n", ""), "\n")
		}
		again, err := set.Add(added)
		require.NoError(t, err)
		assert.Equal(t, string(added), string(again))

		wider, err := grouped("", "Start", "Post").Add(added)
		require.NoError(t, err)
		assert.NotContains(t, string(wider), "Write")
		for _, content := range [][]byte{added, wider, []byte(original)} {
			removed, err := set.Remove(content)
			require.NoError(t, err)
			assert.Equal(t, original, string(removed), "%s", content)
		}
	}
}

func TestOurOwnFileGoesAway(t *testing.T) {
	t.Parallel()
	for _, set := range []hookfile.Set{grouped("", "Pre", "Post"), flat()} {
		added, err := set.Add(nil)
		require.NoError(t, err)
		require.True(t, json.Valid(added))
		for _, content := range [][]byte{added, nil} {
			removed, err := set.Remove(content)
			require.NoError(t, err)
			assert.Nil(t, removed)
		}
	}
}

func TestFlatEntriesKeepTheUsersPreamble(t *testing.T) {
	t.Parallel()
	for _, original := range []string{"{}\n", `{"version":1,"hooks":{}}`, `{"version":1,"hooks":{"Pre":[{"command":"mine"}]}}`} {
		added, err := flat().Add([]byte(original))
		require.NoError(t, err)
		assert.Equal(t, 1, strings.Count(string(added), `"version"`))
		removed, err := flat().Remove(added)
		require.NoError(t, err)
		assert.Equal(t, original, string(removed))
	}
}

func TestEntriesKeepTheirPlaces(t *testing.T) {
	t.Parallel()
	const mine, old = `{"command":"mine"}`, `{"command":"trace-hook demo old"}`
	ours := fmt.Sprintf(`{"command":%q}`, hookfile.Command("demo"))
	group := func(handlers ...string) string { return `{"hooks":[` + strings.Join(handlers, ",") + `]}` }
	file := func(groups ...string) string { return `{"hooks":{"Pre":[` + strings.Join(groups, ",") + `]}}` }
	for before, after := range map[string]string{
		file(group(mine)):                         file(group(mine), group(ours)),
		file(group(old), group(mine)):             file(group(ours), group(mine)),
		file(group(old), group(mine), group(old)): file(group(ours), group(mine)),
		file(group(ours, mine)):                   file(group(ours, mine)),
		file(group(old, mine)):                    file(group(mine), group(ours)),
	} {
		added, err := grouped("", "Pre").Add([]byte(before))
		require.NoError(t, err)
		assert.JSONEq(t, after, string(added))
		removed, err := grouped("", "Pre").Remove(added)
		require.NoError(t, err)
		assert.JSONEq(t, file(group(mine)), string(removed))
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		"{\n\"a\": 1\n\"b\": 2}":       "line 3",
		"\n[]":                         "line 2",
		"{\n\"hooks\": []}":            "line 2",
		"{\"hooks\": {\n\"Pre\": {}}}": "line 2",
		"\xff\xfe{\x00}\x00":           "UTF-16",
	} {
		_, err := grouped("", "Pre", "Post").Add([]byte(content))
		assert.ErrorContains(t, err, want, content)
	}
}

func TestQuotedWordsSurviveTheShell(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	words := []string{"", "a b", "it's", "$HOME", "`x`", "*", "~", "a\nb", `\`, "é"}
	out, err := exec.Command("sh", "-c", hookfile.Quiet(append([]string{"printf", "%s|"}, words...))).Output()
	require.NoError(t, err)
	assert.Equal(t, strings.Join(words, "|")+"|", string(out))

	out, err = exec.Command("sh", "-c", hookfile.Quiet([]string{"/missing/trace-hook"})).CombinedOutput()
	require.NoError(t, err)
	assert.Empty(t, out)
}

func FuzzAddAndRemove(f *testing.F) {
	for _, seed := range userFiles {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, original string) {
		set := grouped("Write", "Pre", "Post")
		added, err := set.Add([]byte(original))
		if err != nil {
			return
		}
		_, err = hookfile.Parse(added)
		require.NoError(t, err)
		removed, err := set.Remove(added)
		require.NoError(t, err)
		if strings.Contains(original, "{") && !strings.Contains(original, "trace-hook demo") {
			require.Equal(t, original, string(removed))
		}
	})
}

func ExampleSet_Add() {
	added, _ := flat().Add(nil)
	fmt.Print(string(added))
	// Output:
	// {
	//   "version": 1,
	//   "hooks": {
	//     "Pre": [
	//       {
	//         "command": "trace-hook demo",
	//         "matcher": "Write"
	//       }
	//     ]
	//   }
	// }
}

func TestInstalled(t *testing.T) {
	t.Parallel()
	added, err := grouped("", "Pre").Add([]byte("\xef\xbb\xbf{} // mine"))
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "settings.json")
	assert.False(t, hookfile.Installed(hookfile.Read(path), "demo"))
	require.NoError(t, os.WriteFile(path, added, 0o600))
	assert.True(t, hookfile.Installed(hookfile.Read(path), "demo"))
	assert.False(t, hookfile.Installed(hookfile.Read(path), "dem"))
}
