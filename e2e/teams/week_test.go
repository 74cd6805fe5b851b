package teams

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

// person is a clone with its own address, and its own folder for a key.
func (m member) person(name string) member {
	clone := member{m.Clone(name).With("XDG_CONFIG_HOME=" + m.Path("../config-"+name))}
	clone.Git("config", "user.name", name)
	clone.Git("config", "user.email", name+"@example.com")
	return clone
}

// holds reports whether a text is in any git object of the clone, or in any other file under .git.
func (m member) holds(text string) bool {
	found := strings.Contains(m.Git("cat-file", "--batch-all-objects", "--batch"), text)
	require.NoError(m.T, filepath.WalkDir(m.Path(".git"), func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), text) {
			m.T.Logf("%q is in %s", text, path)
			found = true
		}
		return err
	}))
	return found
}

func TestATeamsFirstWeek(t *testing.T) {
	t.Parallel()
	const week = "start..origin/main"
	const leak = "the-merger-is-on-friday"
	world := member{tools.NewWorld(t)}
	lead := world.person("lead")
	server := member{world.Clone("server")}
	ci := member{world.Clone("ci")}
	gate := func(args ...string) tools.Result {
		ci.Sh("git fetch -q --tags && trace sync")
		return ci.Run("trace", append([]string{"verify"}, args...)...)
	}

	// Monday. The lead sets up, and the gate only warns.
	lead.Must("trace", "init", "--claude", "--share", "evidence")
	assert.Contains(t, lead.Must("trace", "signer").Stderr, "land it on the default branch yourself")
	lead.Write(".chainloop/policy.yml", "noAI: [crypto/]\nrequireHuman: [auth/]\nrequireEvidence: true\nexempt:\n  - author: dependabot[bot]\n    paths: [go.mod]\n")
	lead.Commit("Set up Trace")
	lead.Sh("git tag start && git push -q origin main start")
	assert.Zero(t, gate("--warn", "start~..start").Code)

	// A second signer learns from doctor what is missing. The lead accepts the pull request with the new key.
	mate := world.person("mate")
	mate.Must("trace", "init", "--share", "conversation")
	assert.Contains(t, mate.Run("trace", "doctor").Stdout, "Your pushes will fail trace verify: this clone signs nothing")
	assert.Contains(t, mate.Must("trace", "signer").Stderr, "one of these must land it: lead@example.com")
	mate.Sh("git checkout -qb key && git commit -qam 'Add a signer'")
	assert.Contains(t, mate.Must("git", "push", "-qu", "origin", "key").Stderr, "this push will fail trace verify: your key is not a valid one")
	lead.Sh("git fetch -q && trace sync && trace vouch --as unknown origin/main..origin/key")
	assert.Regexp(t, "^vouched .*lead@example.com", gate("origin/main..origin/key").Stdout)
	server.Sh("git fetch -q && git merge -q origin/key && git tag -f start && git push -qf origin main start")
	ci.Git("tag", "-d", "start")

	// Tuesday. A bot, an edit on the web, and a teammate without Trace.
	server.Write("go.mod", "require example.com/a v1.0.1\n")
	server.Sh("git add . && git commit -qm 'Bump a module' --author 'dependabot[bot] <bot@example.com>'")
	server.Write("auth/login.py", code("web", 3))
	web := server.Commit("Edit on the web")
	server.Write("tool.py", code("pasted", 3))
	without := server.Commit("Work without Trace")
	server.Git("push", "-q")
	warned := gate("--warn", "--format", "github", week)
	assert.Zero(t, warned.Code)
	assert.Regexp(t, `::warning title=Trace \w+,file=auth/login.py,line=1::it has no record.*trace vouch --as human\|unknown\|ai:AGENT `+web[:12], warned.Stdout)
	assert.Contains(t, warned.Stdout, "3 commits checked, 2 failed.")
	lead.Sh("git pull -q && trace vouch --as human " + web + " && trace vouch --as unknown " + without)

	// Wednesday. An agent's work and a suggestion from the review are squashed on the server.
	mate.Sh("git checkout -q main && git pull -q && git checkout -qb feature")
	work := fakeclaude.Start(mate.World, "Write the app.")
	work.Write("app.py", code("ai", 4))
	mate.Write("../private.txt", "salaries-of-the-team\n")
	work.Sh("cat ../private.txt")
	mate.Commit("Add the app")
	assert.NotContains(t, mate.Must("git", "push", "-qu", "origin", "feature").Stderr, "warning")
	assert.Contains(t, world.remoteBytes(), "Write the app.")
	assert.NotContains(t, world.remoteBytes(), "salaries-of-the-team")
	server.Sh("git fetch -q && git checkout -q feature")
	server.Write("app.py", code("ai", 4)+code("suggested", 3))
	server.Sh("git commit -qam 'Apply a suggestion' && git push -q && git checkout -q main")
	mate.Sh("git pull -q && trace vouch --as human HEAD")
	server.Sh(squash + " && git push -q origin main :feature")

	// Thursday. A leak is shared, fetched, and forgotten while its session still runs.
	lead.Git("pull", "-q")
	leaky := fakeclaude.Start(lead.World, "Keep in mind: "+leak)
	leaky.Sh("echo " + leak + " > notes.txt")
	leaky.Sh("rm notes.txt")
	leaky.Write("plan.py", code("plan", 3))
	lead.Commit("Add a plan")
	lead.push()
	mate.Sh("git checkout -q main && git pull -q && trace sync && trace sessions && trace search merger")
	require.True(t, mate.holds(leak))
	asked := lead.Run("trace", "forget", leaky.ID[:8])
	assert.Equal(t, 1, asked.Code)
	assert.Regexp(t, "(?s)will remove.*local-sessions.*remote origin.*nothing was removed", asked.Stderr)
	assert.Regexp(t, "(?s)Forgot 1 session.*cannot reach.*own transcript", lead.Must("trace", "forget", "--yes", leaky.ID[:8]).Stderr)
	assert.False(t, lead.holds(leak))
	assert.Contains(t, lead.Must("trace", "why", "plan.py:1").Stdout, "The session was forgotten")
	leaky.Prompt("Go on. " + leak)
	leaky.Edit("plan.py", code("plan", 3), code("plan", 5))
	leaky.Say("Done.")
	lead.Write("plan.py", code("plan", 5)+code("mine", 1))
	lead.Commit("Extend the plan")
	lead.push()
	mate.Sh("git pull -q && trace sync")
	world.remote().Git("gc", "-q", "--prune=now")
	assert.False(t, lead.holds(leak))
	assert.False(t, mate.holds(leak))
	assert.NotContains(t, world.remoteBytes(), leak)
	assert.Equal(t, "AAAAAH", mate.owners("HEAD", "plan.py"))

	// Friday. The gate is on, the week passes, and a breach does not.
	passed := gate(week)
	assert.Zero(t, passed.Code, passed.Stdout)
	assert.Regexp(t, `^exempt .*\nvouched .*\nvouched .*\nvouched .*\(mate@example.com\)\nsigned .*\nsigned .*\n6 commits checked, 0 failed`, passed.Stdout)
	assert.Contains(t, passed.Stderr, "lead@example.com had that of session "+leaky.ID+" forgotten")
	assert.Equal(t, "AAAAHHH", ci.owners("origin/main", "app.py"))
	assert.Contains(t, ci.Must("trace", "blame", "origin/main", "app.py").Stdout, "vouched by mate@example.com")
	fakeclaude.Start(mate.World, "Write a cipher.").Write("crypto/cipher.py", code("cipher", 3))
	mate.Commit("Add a cipher")
	assert.Contains(t, mate.Must("git", "push", "-q", "origin", "HEAD:cipher").Stderr, "will fail trace verify: commit")
	failed := gate("--format", "markdown", "origin/main..origin/cipher")
	assert.Equal(t, 1, failed.Code)
	assert.Contains(t, failed.Stdout, "| failed | `mate@example.com` | `the policy bars AI lines from crypto/cipher.py")
	assert.Contains(t, ci.Run("trace", "verify", "--format", "gitlab", "origin/main..origin/cipher").Stdout, `"severity":"blocker"`)

	// The last release reads the same remote without complaint, and verifies the ordinary records and the smaller set.
	released := filepath.Join(tools.Released(t), "trace")
	old := world.Clone("old")
	assert.NotContains(t, old.Must(released, "sync").Stderr, "warning")
	old.Sh("git checkout -q -b old origin/main && git rm -q .chainloop/policy.yml && git commit -qm Plain")
	assert.Regexp(t, "^signed .*mate@example.com", old.Must(released, "verify", "old..origin/cipher").Stdout)
	assert.Contains(t, old.Must(released, "show", work.ID).Stdout, "tool result left out")
}

func TestALeadSeesCostsWithoutAnyText(t *testing.T) {
	m := newTeam(t, "totals", "")
	s := m.mixedCommit()
	m.push()
	assert.NotContains(t, m.remoteBytes(), "A prompt that stays private.")
	lead := m.synced("lead")
	usage := func(clone member) (stats struct {
		Tokens int     `json:"output_tokens"`
		Cost   float64 `json:"cost_usd"`
	}) {
		require.NoError(t, json.Unmarshal([]byte(clone.Must("trace", "stats", "--json", pullRequest).Stdout), &stats))
		return stats
	}
	assert.Positive(t, usage(lead).Cost)
	assert.Equal(t, usage(m), usage(lead))
	assert.Contains(t, lead.Must("trace", "audit", pullRequest).Stdout, "not read: "+s.ID)
	assert.NotContains(t, lead.Must(filepath.Join(tools.Released(t), "trace"), "sync").Stderr, "warning")
}

func TestNothingIsRecordedWhileRecordingIsOff(t *testing.T) {
	m := newTeam(t, "evidence", "")
	off := m.With("TRACE_DISABLE=1")
	assert.Contains(t, off.Must("trace", "status").Stdout, "TRACE_DISABLE is set")
	hidden := fakeclaude.Start(off, "a-prompt-off-the-record")
	hidden.Write("off.py", code("off", 3))
	hidden.Say("Done.")
	m.Commit("Work off the record")
	assert.Equal(t, "uuu", m.owners("HEAD", "off.py"))
	assert.False(t, m.holds(hidden.ID))

	running := fakeclaude.Start(m.World, "Before the pause.")
	running.Write("app.py", code("before", 3))
	running.Say("Done.")
	m.Must("trace", "pause")
	assert.Contains(t, m.Must("trace", "status").Stdout, "paused in this clone")
	running.Prompt("a-prompt-off-the-record")
	running.Write("paused.py", code("paused", 3))
	m.Must("trace", "resume")
	running.Write("after.py", code("after", 3))
	running.Say("Done.")
	m.Write("typed.py", code("typed", 2))
	m.Commit("Work around a pause")
	m.push()
	for file, want := range map[string]string{"app.py": "AAA", "paused.py": "uuu", "after.py": "AAA", "typed.py": "HH"} {
		assert.Equal(t, want, m.owners("HEAD", file), file)
	}
	assert.Contains(t, m.remoteBytes(), "Before the pause.")
	assert.False(t, m.holds("a-prompt-off-the-record"))
}

func TestAnAuditLeadsToEachCall(t *testing.T) {
	m := newTeam(t, "attribution", "")
	s := m.mixedCommit()
	token := "ghp_" + strings.Repeat("Zq7x9Kd2Lm4w", 3)
	m.Write("../.env", "GITHUB_TOKEN="+token+"\n")
	read := s.Sh("cat ../.env")
	s.Refuse(s.Begin("Bash", fakeclaude.Fields{"command": "rm -r data"}))
	s.Result(s.Ask("WebFetch", fakeclaude.Fields{"url": "https://example.com/a"}), "A page.", false)

	text := m.Must("trace", "audit", "main..HEAD").Stdout
	assert.Regexp(t, `^Files that usually hold secrets.*\n  read +\S+/\.env \(secrets\)  \[`+s.ID+" "+read.ID, text)
	for _, want := range []string{"by a person: Bash: rm -r data", "Files written\n  app.py", "Hosts\n  example.com", "Redactions\n  github-pat: 1 secret", "1 session read, 0 not read"} {
		assert.Contains(t, text, want)
	}
	assert.NotContains(t, m.Must("trace", "audit", "--json", s.ID[:8]).Stdout, token)
	assert.Contains(t, m.Run("trace", "audit", "nothing").Stderr, "neither a range of commits nor a session")
}
