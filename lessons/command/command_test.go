package command_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/lessons/command"
	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/tracecore/gittest"
)

type fields = map[string]any

// desk is a repository and a home folder of a test's own.
type desk struct {
	gittest.Repo
	host        command.Host
	data, stdin string
}

func newDesk(t *testing.T) desk {
	t.Parallel()
	return anotherDesk(t)
}

func anotherDesk(t *testing.T) desk {
	d := desk{Repo: gittest.New(t), data: t.TempDir()}
	d.host = command.Host{Name: "lessons", Dir: d.Root, Env: d.Env.With("LESSONS_DATA_DIR=" + d.data), Redact: func(texts []string) ([]string, error) {
		for i := range texts {
			texts[i] = strings.ReplaceAll(texts[i], "hush", "[gone]")
		}
		return texts, nil
	}}
	return d
}

// run returns all output, and checks the exit status.
func (d desk) run(code int, args ...string) string {
	d.T.Helper()
	var out bytes.Buffer
	d.host.Stdin, d.host.Stdout, d.host.Stderr = strings.NewReader(d.stdin), &out, &out
	require.Equal(d.T, code, command.Run(d.T.Context(), d.host, args), "%q: %s", args, &out)
	return out.String()
}

func (d desk) input(text string) desk { d.stdin = text; return d }

func (d desk) with(pair string) desk { d.host.Env = d.host.Env.With(pair); return d }

func (d desk) stored() (all []lesson.Lesson) {
	require.NoError(d.T, json.Unmarshal([]byte(d.run(0, "list", "--json", "--status", "all")), &all))
	return all
}

func (d desk) manifest() string {
	data, _ := os.ReadFile(filepath.Join(d.data, "lesson-manifest.json"))
	return string(data)
}

func (d desk) call(session, shell string) string {
	return d.input(encode(fields{"tool_name": "Bash", "session_id": session, "cwd": d.Root, "tool_input": fields{"command": shell}})).run(0, "hook")
}

func (d desk) add(changes fields) string {
	words := strings.Fields(d.run(0, "add", "--json", draft(changes)))
	return words[len(words)-1]
}

func encode(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func draft(changes fields) string {
	all := fields{
		"summary": "A stash leaves new files behind", "problem": "untracked files stayed and were later deleted",
		"solution": "Pass --include-untracked whenever the new ones must be set aside as well.", "tool": "Bash", "trigger": "git stash",
	}
	maps.Copy(all, changes)
	return encode(all)
}

func fixture(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(data)
}

func TestLifeOfALesson(t *testing.T) {
	d := newDesk(t)
	slug := d.add(fields{"confidence": 0.6, "scope": "project", "tool": "bash"})
	assert.Regexp(t, `^a-stash-leaves-new-files-behind-[0-9a-f]{4}$`, slug)
	assert.Equal(t, "{}", d.call("s", "git stash"), "it waits for a person")
	d.run(1, "restore", slug)
	d.run(1, "promote", slug, "unknown")
	d.run(1, "promote", slug, "--patch", `{"`+slug+`":{"solution":"short"}}`)
	assert.Equal(t, lesson.Reviewed, d.stored()[0].Status)

	d.run(0, "promote", "--ids", slug, "--patch", `{"`+slug+`":{"priority":9}}`)
	assert.Contains(t, d.call("s", "git stash"), `lessonInjection: {\"version\":1,\"injected\":[\"`+slug)
	assert.Equal(t, "{}", d.call("s", "git stash"))
	assert.Regexp(t, `personal +9 +1 +0 +0 +- +A stash`, d.run(0, "list"))

	d.run(1, "edit", slug, "--patch", `{"commandPatterns":["("]}`)
	d.run(0, "edit", "--id", slug, "--patch", `{"type":"guard","commandPatterns":["--squash"]}`)
	assert.Contains(t, d.run(0, "test", "git merge --squash"), "refuses the call")
	assert.Contains(t, d.run(0, "test", "--path", "a.go"), "No lesson")
	for _, verb := range []string{"archive", "disable"} {
		d.run(0, verb, slug)
		assert.Equal(t, "{}", d.call("s", "git merge --squash"))
		d.run(0, "restore", slug)
		assert.Contains(t, d.call("s", "git merge --squash"), "deny")
	}
	d.run(0, "promote", "--team", slug)
	assert.NotContains(t, d.Read(".lessons/"+slug+".yaml"), "scope")
	assert.Contains(t, d.run(0, "show", slug), "type: guard")
	assert.Len(t, d.stored(), 1)
}

func TestAddRefuses(t *testing.T) {
	d := newDesk(t)
	slug := d.add(nil)
	for want, changes := range map[string]fields{
		"duplicate of " + slug: nil, "near-duplicate": {"problem": "untracked files stayed and were later removed"},
		"problem must have": {"problem": "x"}, "type \"x\"": {"type": "x"}, "ends in ...": {"summary": "..."},
		"placeholder": {"summary": "<Tool_Name>"}, "restates": {"solution": "untracked files stayed and were later deleted"},
		"must name no tool": {"type": "directive"}, "needs a tool": {"tool": nil}, "is prose": {"trigger": "Running tests"},
		"lookaround": {"commandPatterns": "a(?=b)"}, "from 1 to 10": {"priority": 11}, "whole number": {"priority": 1.5},
		"not a tool": {"tool": "Bash."}, "not a field": {"commandPattern": "a"}, "backspace": {"pathPatterns": []string{"\b"}}, "needs a name": {"requires": fields{"type": "skill"}},
	} {
		assert.Contains(t, d.input(draft(changes)).run(1, "add"), want)
	}
	assert.Contains(t, d.input("{\n\"a\":1,\n}").run(1, "add"), "line 3")
	assert.Contains(t, d.input("\"\xe9\"").run(1, "add"), "UTF-8")
	assert.Contains(t, d.input("too short\n").run(1, "add", "--interactive"), "summary must have")
	assert.Len(t, d.stored(), 1)
}

func TestBuildFollowsDescriptors(t *testing.T) {
	d := newDesk(t)
	d.add(fields{"requires": []fields{{"type": "plugin", "name": "p"}, {"type": "skill", "name": "s"}}, "duplicatedBy": fields{"type": "mcp-server", "name": "m"}})
	assert.Contains(t, d.run(0, "build"), "0 included, 1 excluded")
	d.Write(filepath.Join(relative(d, d.Env.Home()), ".claude/plugins/installed_plugins.json"), `{"plugins":{"p@market":[]}}`)
	assert.Contains(t, d.run(0, "build"), "1 included")
	assert.Contains(t, d.with("LESSONS_MIN_PRIORITY=6").run(0, "build"), "under minPriority")
	d.Write(filepath.Join(relative(d, d.Env.Home()), ".claude.json"), `{"mcpServers":{"m":{}}}`)
	assert.Contains(t, d.run(0, "build"), "duplicatedBy")
}

func relative(d desk, path string) string {
	rel, _ := filepath.Rel(d.Root, path)
	return rel
}

func TestAForeignManifestIsKeptAndImported(t *testing.T) {
	d := newDesk(t)
	path := filepath.Join(d.data, "lesson-manifest.json")
	require.NoError(t, os.WriteFile(path, []byte(fixture(t, "manifest-v1.json")), 0o600))
	behaviour := func() string {
		return d.run(0, "test", "GIT STASH") + d.run(0, "test", "pytest") + d.run(0, "test", "--json", "--path", "a/b.env")
	}
	before := behaviour()
	d.add(fields{"trigger": "make"})
	assert.Contains(t, d.manifest(), `"future": 1`)
	assert.Contains(t, d.run(0, "list"), "3 lessons from elsewhere")
	assert.Contains(t, d.run(0, "import", path), "3 imported, 1 already known")
	assert.Equal(t, before, behaviour())
	assert.Contains(t, d.input(d.run(0, "list", "--json")).run(1, "onboard", "--from", "1", "--count", "1"), "item 2 was refused")

	require.NoError(t, os.WriteFile(path, []byte("{torn"), 0o600))
	assert.Contains(t, d.run(0, "build"), ".unreadable-")
}

func TestTeamLessonsNeedNoBuild(t *testing.T) {
	d := newDesk(t)
	old := time.Now().Add(-time.Hour)
	for _, flag := range []string{"--force", "--prune"} { // with the same size and time
		d.Write(".lessons/force.yaml", strings.ReplaceAll(fixture(t, "lesson-v1.yaml"), "--force(", flag+"("))
		require.NoError(t, os.Chtimes(d.Path(".lessons/force.yaml"), old, old))
		time.Sleep(30 * time.Millisecond) // or the file is too new to be cached
		for range 2 {                     // once from the files, once from the index
			assert.Contains(t, d.call("s", "sudo git push "+flag), "sudo git push "+flag+" can erase")
			assert.Equal(t, "{}", d.call("s", "git push"))
		}
	}
	indexes, _ := filepath.Glob(filepath.Join(d.data, "state", "index", "*"))
	require.Len(t, indexes, 1)
	require.NoError(t, os.Truncate(indexes[0], 120))
	assert.Contains(t, d.call("s", "git push --prune"), "deny")
}

func TestTeamFilesAreNotTrusted(t *testing.T) {
	d := newDesk(t)
	guard := "type: guard\nsummary: all\ntoolNames: [Bash]\n"
	d.Write("../outside/all.yaml", guard)
	require.NoError(t, os.Symlink("../outside", d.Path(".lessons")))
	assert.NotContains(t, d.call("s", "ls"), "deny")
	assert.Contains(t, d.input(draft(nil)).run(1, "add", "--team"), "not a link")

	require.NoError(t, os.Remove(d.Path(".lessons")))
	for name, extra := range map[string]string{
		"typo": "commandPattern: [x]", "regex": "commandPatterns: ['(']", "slug": "slug: ../x", "future": "version: 2", "big": "#" + strings.Repeat("x", 1<<16),
	} {
		d.Write(".lessons/"+name+".yaml", guard+extra)
		assert.Contains(t, d.run(1, "doctor"), name)
	}
	require.NoError(t, os.Symlink("../../outside/all.yaml", d.Path(".lessons/link.yaml")))
	assert.NotContains(t, d.call("s", "ls"), "deny")
}

func TestWorktrees(t *testing.T) {
	d := newDesk(t)
	d.Git("commit", "--allow-empty", "-m", "First")
	d.Git("worktree", "add", "../linked")
	d.add(fields{"scope": "project"})
	d.Write(".lessons/force.yaml", fixture(t, "lesson-v1.yaml"))
	linked, elsewhere := d, d
	linked.Root, linked.host.Dir, elsewhere.Root = d.Path("../linked/sub"), d.Path("../linked"), d.Root+"-other"
	assert.Equal(t, "{}", elsewhere.call("s", "git stash"))
	assert.Contains(t, linked.call("s", "git stash"), "Lesson")
	assert.Contains(t, linked.call("s", "git push --force"), "deny")
	linked.input(draft(fields{"problem": "quite another matter than the first"})).run(0, "add", "--team")
	assert.DirExists(t, d.Path("../linked/.lessons"))
}

func TestDoctor(t *testing.T) {
	d := newDesk(t)
	d.add(fields{"scope": "project"})
	d.run(0, "preflight")
	later := time.Now().Add(time.Hour)
	require.NoError(t, os.Chtimes(d.stored()[0].File, later, later))
	d.run(0, "doctor")
	assert.Contains(t, d.run(1, "preflight"), "older than the store")
	for i := range 10 {
		d.Write(fmt.Sprint(".lessons/l", i, ".yaml"), "summary: deprecated in v1.2 of this repo...\ntoolNames: [Bash]\nupdatedAt: 2020-01-01T00:00:00Z\nrequires: {type: github-issue, url: u}")
	}
	report := d.run(1, "doctor", "--json")
	for _, want := range []string{"without patterns", "v1.2", "dated", "one session", "180 days", "priority 5", "untagged", "covers Read", "are on Bash", "no command patterns", "upstream"} {
		assert.Contains(t, report, want)
	}
}

func TestUsage(t *testing.T) {
	d := newDesk(t)
	for line := range strings.Lines(d.run(0, "--help")) {
		if name := strings.Fields(line); strings.HasPrefix(line, "  ") && name[0] != "lessons" {
			assert.Contains(t, d.run(0, "help", name[0]), "Example:\n  lessons "+name[0])
		}
	}
	for _, args := range [][]string{nil, {"x"}, {"list", "x"}, {"list", "--x"}, {"edit"}, {"promote"}, {"archive"}, {"purge"}, {"test"}} {
		d.run(2, args...)
	}
	assert.True(t, strings.HasSuffix(d.run(0, "hook", "--x"), "\n{}"))
}

func TestStartAndCompaction(t *testing.T) {
	d := newDesk(t)
	d.add(nil)
	d.Write(".lessons/rule.yaml", "type: directive\nsummary: RULE\ntags: [b]")
	d.Write(".lessons/other.yaml", "type: directive\nsummary: LOOSE\npriority: 9")
	d.Write(".lessons/habit.yaml", "type: protocol\nsummary: HABIT")
	d.Commit("First commit")
	d.Write("t.jsonl", "bad\n"+`{"type":"user","message":{"content":"Please make the parser accept trailing commas<system-reminder>NOISE"}}
{"type":"assistant","message":{"content":"SHORT"}}
{"type":"attachment","attachment":"`+strings.Repeat("x", 32000)+`"}`)
	event := func(name, source string) desk {
		return d.input(encode(fields{"hook_event_name": name, "source": source, "session_id": "s", "cwd": d.Root, "transcript_path": d.Path("t.jsonl")}))
	}
	assert.Regexp(t, `#lesson.*mandatory.*### b.*RULE.*untagged.*LOOSE.*HABIT`, event("SessionStart", "startup").run(0, "hook"))
	brief := event("SubagentStart", "").run(0, "hook")
	assert.Contains(t, brief, "RULE")
	assert.NotContains(t, brief, "HABIT")
	assert.Contains(t, d.input("{").run(0, "hook", "session-start"), "#lesson")

	assert.NotEqual(t, "{}", d.call("s", "git stash"))
	event("SessionStart", "resume").run(0, "hook")
	assert.Equal(t, "{}", d.call("s", "git stash"))
	assert.Contains(t, event("PreCompact", "").run(0, "hook"), "~8k of ~10k")
	after := event("SessionStart", "compact").run(0, "hook")
	assert.Regexp(t, `#lesson.*First commit.*User: Please make the parser accept trailing commas`, after)
	assert.NotRegexp(t, "RULE|NOISE|SHORT", after)
	assert.NotEqual(t, "{}", d.call("s", "git stash"))

	event("PreCompact", "").with("LESSONS_PRECOMPACT_HANDOFF=1").run(2, "hook")
	assert.Contains(t, d.call("s", "ls"), "handoff", "with no new start, the next call carries it")
	assert.NotContains(t, d.with("LESSONS_HANDOFF_ONLY=1").run(0, "hook", "pre-compact"), "## Conversation")
}
