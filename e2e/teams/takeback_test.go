package teams

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

func lessonAbout(topic string) string {
	return "#lesson\ntool: Bash\ntrigger: git " + topic + "\nproblem: " + topic + " loses the untracked files silently\nsolution: commit before any " + topic + "\n#/lesson"
}

func TestForgettingReachesLessonsAndOutlivesAnUninstall(t *testing.T) {
	t.Parallel()
	const leak = "zebramark"
	m := member{tools.NewWorld(t)}
	inLessons := func() string { return m.Sh("grep -ril " + leak + " ~/.local/share/trace || true") }
	m.Must("trace", "init", "--claude", "--lessons")
	m.Commit("Set up Trace")
	other := fakeclaude.Start(m.World, "Work.")
	other.Say(lessonAbout("stash"))
	other.Fire("Stop", nil)
	s := fakeclaude.Start(m.World, "Work on "+leak)
	s.Write("a.py", code("agent", 2))
	s.Sh("false")
	s.Prompt("No, don't use npm for " + leak + ", always use pnpm instead.")
	s.Say(lessonAbout(leak))
	s.Fire("PreCompact", fakeclaude.Fields{"trigger": "auto"})
	s.Fire("Stop", nil)
	m.Commit("Work")
	m.Must("trace", "lessons", "scan")
	assert.Contains(t, inLessons(), "mistakes.json")
	assert.Contains(t, inLessons(), ".yaml")

	m.Must("trace", "forget", "--yes", s.ID)
	assert.False(t, m.holds(leak))
	assert.Empty(t, inLessons())
	assert.Contains(t, m.Must("trace", "lessons", "list", "--status", "candidate").Stdout, "stash")

	m.Sh("trace uninstall --yes --purge && trace init --claude && trace import")
	assert.False(t, m.holds(leak))
}

func TestLinesFromAGapInTheGlobalSetUpAreUnknown(t *testing.T) {
	t.Parallel()
	for name, gap := range map[string][2]string{
		"uninstalled": {"trace uninstall --global --yes", "trace init --global --claude"},
		"left out":    {"trace init --global --leave-out .", "rm ~/.config/trace/left-out"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := member{tools.NewWorld(t)}
			owner := func(file string) string { return strings.Fields(m.Must("trace", "blame", file).Stdout)[1] }
			m.Must("trace", "init", "--global", "--claude")
			assert.Contains(t, m.Must("trace", "status").Stdout, "Nothing leaves this machine.")
			fakeclaude.Start(m.World, "Work.").Write("before.py", code("before", 2))
			m.Commit("Before")

			m.Sh(gap[0])
			unwatched := fakeclaude.Start(m.World, "Work.")
			unwatched.Write("committed.py", code("committed", 2))
			m.Commit("During")
			unwatched.Write("waiting.py", code("waiting", 2))
			m.Sh(gap[1])
			assert.Equal(t, "unknown", owner("committed.py"))
			assert.Equal(t, "unknown", owner("waiting.py"))

			fakeclaude.Start(m.World, "Work.").Write("after.py", code("after", 2))
			m.Write("typed.py", code("typed", 2))
			m.Commit("After")
			for file, want := range map[string]string{"before.py": "ai", "committed.py": "unknown", "waiting.py": "unknown", "after.py": "ai", "typed.py": "human"} {
				assert.Equal(t, want, owner(file), file)
			}
		})
	}
}

func TestAVouchSurvivesARebaseInACloneWithTrace(t *testing.T) {
	t.Parallel()
	m := member{tools.NewWorld(t)}
	m.Sh("trace init --claude && trace signer")
	m.Write(".chainloop/policy.yml", "noAI: [crypto.py]\nrequireHuman: [auth.py]\n")
	m.Commit("Set up Trace")
	m.Git("push", "-q", "origin", "main")
	web := member{m.Clone("web")}
	for _, name := range []string{"auth", "crypto"} {
		web.Write(name+".py", code(name, 3))
		web.Commit("Add " + name)
	}
	web.Git("push", "-q", "origin", "HEAD:web")
	m.Sh("git fetch -q && trace vouch --as human origin/web~ && trace vouch --as ai:codex origin/web")
	m.Write("other.py", code("other", 1))
	m.Commit("Move on")
	m.Sh("git push -q origin main && git checkout -q web && git rebase -q main && git push -qf origin web")

	verdicts := m.Run("trace", "verify", "main..web").Stdout
	assert.Regexp(t, "(?m)^signed .* Add auth .*vouched for by", verdicts)
	assert.Regexp(t, "(?m)^failed .* Add crypto.*\n.*bars AI lines", verdicts)
	assert.Contains(t, m.Must("trace", "blame", "auth.py").Stdout, " human (vouched by")
	assert.Contains(t, m.Must("trace", "blame", "crypto.py").Stdout, " ai codex (vouched by")
	assert.Regexp(t, `"sessions": ?0,`, m.Must("trace", "stats", "--json", "main..web").Stdout)
	assert.Contains(t, m.Run("trace", "show", "web").Stderr, "from a vouch")
}
