package agenttest

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const bom = "\xef\xbb\xbf"

func homeEnv(t testing.TB) tracecore.Env {
	return tracecore.Env{"HOME=" + t.TempDir()}
}

func (s Suite) checkSettings(t *testing.T) {
	plain := s.Provider.Settings(agent.Options{})
	wide := s.Provider.Settings(agent.Options{Lessons: true})
	require.NotEmpty(t, plain)
	require.Len(t, wide, len(plain))
	must := func(content []byte, err error) []byte {
		t.Helper()
		require.NoError(t, err)
		return content
	}
	for i, file := range plain {
		assert.True(t, fs.ValidPath(file.Path), file.Path)
		assert.Nil(t, must(file.Remove(nil)))
		originals := [][]byte{nil}
		if own, found := s.UserSettings[file.Path]; found {
			originals = append(originals, []byte(own), []byte(bom+strings.ReplaceAll(own, "\n", "\r\n")))
			_, err := file.Add([]byte("{\n\"hooks\": {,"))
			assert.ErrorContains(t, err, "line 2")
		}
		for _, original := range originals {
			added := must(file.Add(original))
			assert.Contains(t, string(added), "trace-hook")
			assert.NotContains(t, string(added), "chainloop trace hook", "Chainloop would take the entry for its own")
			assert.Equal(t, string(added), string(must(file.Add(added))), "a second add")
			assert.Equal(t, original, must(file.Remove(added)), "add, then remove")
			widened := must(wide[i].Add(added))
			assert.Equal(t, string(added), string(must(file.Add(widened))), "lessons on, then off")
			assert.Equal(t, original, must(file.Remove(widened)), "remove with other options")
		}
	}
}

func (s Suite) checkLaunch(t *testing.T) {
	request := agent.LaunchRequest{
		Args: slices.Clone(s.Command), Env: homeEnv(t).With("USERS_OWN=kept"), Dir: t.TempDir(), Scratch: t.TempDir(),
		Hook: []string{filepath.Join(t.TempDir(), "my tools", "trace-hook"), s.Provider.Info().Name},
	}
	launch, err := s.Provider.Launch(request)
	require.NoError(t, err)
	assert.Equal(t, s.Command, request.Args, "the request was changed")
	assert.Subset(t, launch.Args, s.Command)
	assert.Equal(t, s.Command[0], launch.Args[0])
	assert.Equal(t, "kept", launch.Env.Get("USERS_OWN"))
	assert.Empty(t, contents(t, request.Dir)+contents(t, request.Env.Home()), "files outside the scratch folder")
	assert.Contains(t, strings.Join(slices.Concat(launch.Args, launch.Env), " ")+contents(t, request.Scratch), "my tools")
}

// contents joins the names and contents of the files below dir.
func contents(t *testing.T, dir string) string {
	var all strings.Builder
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		all.WriteString(path + string(data))
		return err
	}))
	return all.String()
}

func (s Suite) checkPayloads(t *testing.T) {
	require.NotEmpty(t, s.Payloads)
	env := homeEnv(t)
	for _, payload := range s.Payloads {
		event, err := s.Provider.Decode(payload, env)
		require.NoError(t, err, "%s", payload)
		for _, marks := range []string{bom, bom + bom} {
			marked, err := s.Provider.Decode(append([]byte(marks), payload...), env)
			require.NoError(t, err)
			assert.Equal(t, event, marked, "with byte-order marks")
		}
		_, err = s.Provider.Decode(payload[:len(payload)/2], env)
		assert.Error(t, err, "a cut payload")
		if event.Kind != agent.Ignored {
			checkEvent(t, event)
			s.checkReplies(t, event)
		}
	}
}

func checkEvent(t *testing.T, event agent.Event) {
	assert.NotEmpty(t, event.Session, event.Name)
	call := event.Call
	paths := []string{event.Home, event.Cwd, event.Transcript, call.Dir, call.Path, call.SkillDir}
	for _, edit := range call.Edits {
		assert.NotEmpty(t, edit.Path)
		paths = append(paths, edit.Path, edit.MoveTo)
	}
	for _, path := range paths {
		assert.True(t, path == "" || filepath.IsAbs(path), "%s: %q is not absolute", event.Name, path)
	}
	if event.Kind == agent.BeforeTool || event.Kind == agent.AfterTool {
		assert.NotEmpty(t, call.ID)
		assert.NotEmpty(t, call.Tool)
		assert.NotEmpty(t, call.Canonical)
		assert.Equal(t, call.Kind == agent.FileCall, len(call.Edits) > 0, "%s: edits belong to file calls", call.Tool)
	}
	for _, record := range event.Keep {
		assert.True(t, json.Valid(record) && !bytes.Contains(record, []byte("\n")), "a kept record is one line of JSON")
	}
}

func (s Suite) checkReplies(t *testing.T, event agent.Event) {
	encode := func(reply agent.Reply) string {
		data := s.Provider.Encode(event, reply)
		assert.True(t, validReply(data), "%s: %s", event.Name, data)
		assert.NotRegexp(t, `"(allow|approve)"`, string(data), "a reply never grants a permission")
		return string(data)
	}
	encode(agent.Reply{})
	notice := encode(agent.Reply{Notice: "a \"notice\"\n"})
	hint := encode(agent.Reply{Context: "a hint"})
	refusal := encode(agent.Reply{Notice: "a notice", Context: "a hint", Deny: "a reason"})
	assert.Equal(t, event.Kind == agent.BeforeTool, strings.Contains(refusal, "a reason"), "%s: a refusal comes before a tool only", event.Name)
	if event.Kind == agent.SessionStart && event.Start == agent.Startup {
		assert.Contains(t, notice, "notice")
	}
	late := s.Provider.Info().LateContext
	if !event.Call.Echo && ((event.Kind == agent.BeforeTool && !late) || (event.Kind == agent.AfterTool && late)) {
		assert.Contains(t, hint, "a hint", event.Name)
	}
}

// validReply accepts one document a line, for an agent that takes its notices apart from the reply.
func validReply(reply []byte) bool {
	return !slices.ContainsFunc(slices.Collect(bytes.Lines(reply)), func(line []byte) bool { return !json.Valid(line) })
}

func (s Suite) checkBadPayloads(t *testing.T) {
	env := homeEnv(t)
	for _, payload := range []string{"", " ", bom, "null", "[]", "7", "{", "{}", "text", "\x00\xff", strings.Repeat(`{"a":[`, 1<<17)} {
		event, err := s.Provider.Decode([]byte(payload), env)
		assert.True(t, err != nil || event.Kind == agent.Ignored, "%.20q became an event", payload)
	}
}

// FuzzDecode checks that no payload crashes the provider or gives an invalid reply.
func FuzzDecode(f *testing.F, provider agent.Provider, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	env := homeEnv(f)
	f.Fuzz(func(t *testing.T, payload []byte) {
		if event, err := provider.Decode(payload, env); err == nil {
			reply := provider.Encode(event, agent.Reply{Notice: "n", Context: "c", Deny: "d"})
			require.True(t, validReply(reply), "%s", reply)
		}
	})
}
