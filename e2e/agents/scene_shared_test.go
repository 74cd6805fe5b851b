//go:build agents

package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/agents/internal/stored"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/require"
)

const latePrompt = "Work here and next door."

// shared is the scene of a repository that has the user's own hook and a
// second agent. The tools appear on the PATH only after the session has begun.
type shared struct {
	partner                 driver.Agent
	late, partnerTurn       driver.Outcome
	sessions                []string
	lateSet, partnerSet     moment
	elsewhere               moment
	ownHookRan              bool
	untrusted, trusted      tools.Result // trace doctor
	toolsMissing            tools.Result
	before, once, twice     string // fingerprints of the set-up
	uninstalled             string
	sessionsAfterUninstall  []string
	sessionsBeforeFirstTool string
}

func (s *stage) shared(t *testing.T) shared { return scene(t, s, "shared", playShared) }

func playShared(w tools.World, agent driver.Agent) shared {
	// Claude Code starts fast, and Cursor runs its hooks as well as its own.
	n := shared{partner: agentNamed(w.T, "claude-code")}
	if agent.ID == n.partner.ID {
		n.partner = agentNamed(w.T, "pi")
	}
	d, partner := agent.In(w), n.partner.In(w)
	w = d.World
	ownHookRan := addOwnHook(w, agent)
	n.before = fingerprint(w)
	w.Must("trace", "init", agent.Flag, n.partner.Flag)
	n.once = fingerprint(w)
	w.Must("trace", "init", agent.Flag, n.partner.Flag)
	n.twice = fingerprint(w)
	w.Commit("Record sessions")
	w.Git("push", "-q")

	partner.Trust()
	n.untrusted = w.Run("trace", "doctor")
	d.Trust()
	n.trusted = w.Run("trace", "doctor")

	bin, lateBin := tools.Bin(w.T), filepath.Join(w.Base, "bin")
	d.World = w.With("PATH=" + strings.Replace(w.Getenv("PATH"), bin, lateBin, 1))
	n.toolsMissing = d.World.Run(filepath.Join(bin, "trace"), "doctor")
	other := w.At("../other")
	n.late = d.Run(driver.Turn{Prompt: latePrompt, Steps: []model.Step{
		model.Meanwhile(func() {
			n.sessionsBeforeFirstTool = w.Run("trace", "sessions").Stdout
			require.NoError(w.T, os.Symlink(bin, lateBin))
		}),
		model.Write("late.txt", written("ai", "late", "one", "two")),
		model.Shell("git clone -q " + w.Remote + " ../other"),
		model.Shell("(cd ../other && git checkout -q -b there && echo '" + line("ai", "there", "one") + "' > there.txt)"),
	}})
	n.ownHookRan = ownHookRan()
	n.partnerTurn = partner.Run(driver.Turn{Prompt: "Add your part.", Steps: []model.Step{
		model.Write("partner.txt", written("ai", "partner", "one", "two", "three")),
	}})

	w.Sh("git add late.txt && git commit -qm Late && git add partner.txt && git commit -qm Partner && git push -q")
	owners := blame(w, "*.txt")
	n.lateSet = moment{Set: evidence(w, n.late.Session), owners: owners, trailer: trailer(w, "HEAD~")}
	n.partnerSet = moment{Set: evidence(w, n.partnerTurn.Session), owners: owners, trailer: trailer(w, "HEAD")}
	n.sessions = storedSessions(w)

	add(other, "there.txt", written("human", "there", "two"))
	other.Commit("Work next door")
	other.Git("push", "-q")
	n.elsewhere = moment{owners: blame(other, "there.txt"), trailer: trailer(other, "HEAD")}
	n.elsewhere.Set, _ = stored.Read(filepath.Join(storeOf(other), n.late.Session)) // Only its own check fails without it.

	w.Must("trace", "uninstall", "--yes")
	n.uninstalled, n.sessionsAfterUninstall = fingerprint(w), storedSessions(w)
	return n
}

// addOwnHook commits a hook of the user's, and returns a function that tells whether it has run.
func addOwnHook(w tools.World, agent driver.Agent) func() bool {
	mark := filepath.Join(w.Base, "own-hook-ran")
	w.Write(agent.OwnHook.Path, fmt.Sprintf(agent.OwnHook.Content, mark))
	w.Commit("Add a hook of our own")
	return func() bool {
		_, err := os.Stat(mark)
		return err == nil
	}
}

// fingerprint lists the git hooks and the agents' project settings with their checksums.
// It leaves out the ignore file that OpenCode 1.x writes by itself.
func fingerprint(w tools.World) string {
	return w.Sh(`find .git/hooks .claude .codex .cursor .gemini .github .kilo .opencode .pi .qwen -type f ! -name .gitignore 2>/dev/null | sort | xargs cksum`)
}
