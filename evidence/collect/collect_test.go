package collect

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/gittest"
	"github.com/trace/trace/tracecore/workspace"
)

// plain is an agent whose transcript lines say outright what a provider would work out.
type plain struct{ agent.Provider }

func (plain) Info() agent.Info { return agent.Info{Name: "plain"} }

func (plain) Locate(s agent.Session, _ tracecore.Env) ([]agent.Source, error) {
	return []agent.Source{{Name: "main.jsonl", Path: s.Transcript}}, nil
}

func (plain) Read(_ context.Context, t agent.Transcript, emit func(agent.Entry) error) (read agent.Summary, err error) {
	for _, source := range t.Sources {
		data, _ := os.ReadFile(source.Path)
		for line := range bytes.Lines(data) {
			var entry agent.Entry
			if json.Unmarshal(line, &read) == nil && json.Unmarshal(line, &entry) == nil {
				entry.JSON = bytes.TrimSpace(line)
				err = errors.Join(err, emit(entry))
			}
		}
	}
	return read, err
}

type world struct {
	gittest.Repo
	Session
}

const specs = ".chainloop/specs/s1/"

func start(t *testing.T) world {
	t.Parallel()
	repo := gittest.New(t)
	ws, err := workspace.Open(t.Context(), repo.Root, repo.Env)
	require.NoError(t, err)
	state := workspace.Session{Session: agent.Session{ID: "s1", Home: repo.Root, Transcript: repo.Path("../log.jsonl")}}
	require.NoError(t, ws.SaveSession(state))
	return world{repo, Session{Workspace: ws, Provider: plain{}, State: state}}
}

func (w world) fire(kind agent.EventKind) string {
	text, err := w.Observe(w.T.Context(), agent.Event{Kind: kind})
	require.NoError(w.T, err)
	return text
}

func (w world) stream() string {
	var first, second strings.Builder
	require.NoError(w.T, errors.Join(w.WriteStream(w.T.Context(), &first), w.WriteStream(w.T.Context(), &second)))
	assert.Equal(w.T, first.String(), second.String())
	return first.String()
}

func (w world) expect(parts ...string) {
	w.T.Helper()
	out := w.stream()
	for _, part := range parts {
		text, absent := strings.CutPrefix(part, "!")
		assert.Equal(w.T, !absent, strings.Contains(out, text), "%s in %s", part, out)
	}
}

func TestTheCopyFollowsItsSource(t *testing.T) {
	w := start(t)
	w.expect("No transcript", "usage is unknown", `{"type":"end"}`)
	long := strings.Repeat("{\"n\":1}\n", 3000)
	for _, step := range [][2]string{{long, long}, {long + "{}\n", long + "{}\n"}, {long[:8], long + "{}\n"}, {"{}\n" + long, "{}\n" + long}, {"{\"n\":2}\n", "{\"n\":2}\n"}} {
		w.Write("../log.jsonl", step[0])
		w.fire(agent.TurnEnd)
		held, _ := os.ReadFile(w.path(copyDir, "main.jsonl"))
		assert.True(t, step[1] == string(held))
	}
	require.NoError(t, os.Truncate(w.path(copyDir, "main.jsonl"), 3)) // as after a kill
	_, err := w.Transcript(t.Context())
	require.NoError(t, errors.Join(err, os.Remove(w.State.Transcript), AddNote(w.Workspace, "s1", Note{Kind: "hint", Lesson: "L1"})))
	_, err = w.Observe(t.Context(), agent.Event{Kind: agent.Update, Keep: []json.RawMessage{[]byte("{\n\"kept\":1}")}})
	require.NoError(t, err)
	w.expect(`{"n":2}`, `{"kept":1}`, `"stream":"trace-notes"`, "much shorter")

	other := w
	other.Workspace.Dir = t.TempDir()
	require.NoError(t, Adopt(other.Workspace, w.Workspace, "s1"))
	other.expect(`{"kept":1}`, `"lesson":"L1"`)
}

func TestCaptures(t *testing.T) {
	w := start(t)
	assert.Contains(t, w.fire(agent.SessionStart), placeholder)
	assert.Contains(t, w.fire(agent.Prompt), "new or changed")
	w.Write(specs+"a.md", "---\r\nkind: Ticket\r\nrole: boss\r\ntitle: Fix: it #1\r\ndescription: >\r\n  two\r\n  lines\r\n---\r\nBody caf\xe9")
	w.Write(specs+"page.md", "---\nkind: document\n---\n<!DOCTYPE html><p>")
	w.Write(specs+"logo.svg", "<svg/>")
	w.Write(specs+"logo.svg.meta.yaml", "title: 'Logo'\n")
	w.Write(specs+"gone.md", "withdrawn")
	w.fire(agent.TurnEnd)
	assert.Empty(t, w.Git("status", "--porcelain"))
	w.Sh("rm " + specs + "gone.md")
	w.fire(agent.SessionEnd)
	assert.NoDirExists(t, w.Path(".chainloop"))
	w.expect(`"kind":"ticket","title":"Fix: it #1","description":"two lines"`, "Body café", `{"path":"page.html","text":"<!DOCTYPE`, `"kind":"image","title":"Logo"`, `"text":"<svg/>"`, "!withdrawn")
	w.fire(agent.SessionStart)
	for i := range maxCaptures {
		w.Write(fmt.Sprint(specs, "old", i), "older")
	}
	w.Sh("touch -t 200001010000 " + specs + "old*")
	w.expect("Body café", "3 more were left out")
}

func TestLocalSources(t *testing.T) {
	w := start(t)
	w.fire(agent.SessionStart)
	w.Write("plan.md", "The plan, first version.")
	w.Write("../home/read.md", "was read")
	w.Write("../home/private.md", "hidden")
	w.Sh("ln -s ../home/private.md link.md")
	for i, uri := range []string{"plan.md", "~/read.md", "file://" + w.Path("../home/private.md"), "link.md", ".git/HEAD"} {
		w.Write(fmt.Sprint(specs, i), "---\nuri: "+uri+"\n---\n"+placeholder+"\n")
	}
	w.Write(specs+"escaped", "---\nuri: missing.md\n---\n&lt;"+strings.Trim(placeholder, "<>")+"&gt;\n")
	w.Write("../log.jsonl", fmt.Sprintf(`{"Files":[%q],"copy":"The plan, first version."}`, w.Path("../home/read.md")))
	w.expect("first version", "was read", "!hidden", "!refs/heads", "!at push time", "is no local file", "outside the repository", `"material":"spec-1"`)
	w.Write("plan.md", "second version")
	w.expect("second version", `"copy":"The plan`)
}

func TestACommittedLinkIsNotFollowed(t *testing.T) {
	w := start(t)
	w.Write("../elsewhere/specs/s1/a.md", "hidden")
	w.Sh("ln -s ../elsewhere .chainloop")
	_, err := w.Observe(t.Context(), agent.Event{Kind: agent.SessionStart})
	assert.ErrorContains(t, err, "is a link")
	w.fire(agent.SessionEnd)
	w.expect("!hidden")
	assert.Equal(t, "../elsewhere/specs/s1/a.md", w.Sh("find ../elsewhere -type f"))
}

func TestSkillsImagesAndCost(t *testing.T) {
	w := start(t)
	w.Write("skill/SKILL.md", "as it ran")
	w.Write("../outside", "hidden")
	w.Sh("ln -s ../../outside skill/link")
	image := base64.StdEncoding.EncodeToString([]byte("\x89PNG\r\n\x1a\n\x00\x00\x00\x00\x00\x00"))
	w.Write("../log.jsonl", fmt.Sprintf(`{"SessionID":"own","Skills":[{"Dir":%[1]q},{"Dir":%[1]q,"ByUser":true}],"Pasted":[{"Data":%[2]q},{"Data":%[2]q}],`+
		`"Responses":[{"Model":"m","CostUSD":0.25,"Tokens":{"Input":1,"Output":2}},{"Model":"odd","Tokens":{"Input":4}}]}`+"\n", w.Path("skill"), image))
	w.fire(agent.TurnEnd)
	w.Write("skill/SKILL.md", "edited")
	w.expect("as it ran", "!edited", "!hidden", `"source":"project","by_model":1,"by_user":1`, "changed after", "Pasted image 1", "!Pasted image 2", `!"Data"`,
		`"total_tokens":7`, `"estimated_cost_usd":0.25`, `model \"odd\"`)
	var out strings.Builder
	require.NoError(t, WriteTranscript(t.Context(), &out, plain{}, "../log.jsonl", w.Root, w.Env))
	assert.Contains(t, out.String(), `"agent":"plain","session":"own"`)
}

func TestPrune(t *testing.T) {
	w := start(t)
	prune := func(age time.Duration, needed bool) []string {
		removed, err := Prune(w.Workspace, time.Now().Add(age), func(string) bool { return needed })
		require.NoError(t, err)
		return removed
	}
	assert.Empty(t, append(prune(Retention-time.Hour, false), prune(2*Retention, true)...))
	assert.Equal(t, []string{"s1"}, prune(2*Retention, false))
	assert.NoDirExists(t, filepath.Dir(w.path("x")))
}

func TestHeaderLineEnds(t *testing.T) {
	t.Parallel()
	for _, end := range []string{"\n", "\r\n", "\r"} {
		front, body := splitCapture(strings.ReplaceAll("\uFEFF---\nkind: ticket\ntitle: |\n a\n b\n---\nbody", "\n", end))
		assert.Equal(t, header{"kind": "ticket", "title": "a\nb"}, parseHeader(front))
		assert.Equal(t, "body", body)
	}
}

func FuzzHeader(f *testing.F) {
	f.Add("---\ntitle: \"a\n b\"\nuri: |\n  x\n---\nbody")
	f.Fuzz(func(t *testing.T, text string) {
		front, body := splitCapture(text)
		assert.Equal(t, text, front+body)
		assert.NotNil(t, parseHeader(front))
	})
}
