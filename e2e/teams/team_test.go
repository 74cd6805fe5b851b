// Package teams tests sharing, signing and verifying against real bare remotes.
package teams

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

func TestMain(m *testing.M) { os.Exit(tools.Main(m)) }

// member is one person's clone.
type member struct{ tools.World }

func code(tag string, count int) (text string) {
	for i := range count {
		text += fmt.Sprintf("%s_%d = look_up(%q, %d)\n", tag, i, tag, i)
	}
	return text
}

// newTeam returns the first member, who signs with ../key, on the branch feature.
// Main holds app.py of 4 lines, that key as an allowed signer, and the policy.
func newTeam(t *testing.T, share, policy string) member {
	t.Parallel()
	m := member{tools.NewWorld(t)}
	m.Write("app.py", code("base", 4))
	m.Write(".chainloop/allowed_signers", "dev@example.com "+m.newKey("key"))
	m.Write(".chainloop/policy.yml", policy)
	m.Commit("Add the app")
	m.Must("trace", "init", "--claude", "--share", share, "--sign-key", "../key")
	m.Commit("Set up trace")
	m.Git("push", "-q")
	m.Git("checkout", "-qb", "feature")
	return m
}

// newKey makes an SSH key beside the clones, and returns its public line.
func (m member) newKey(name string) string {
	m.Must("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", "../"+name)
	return m.Read("../" + name + ".pub")
}

// mixedCommit adds three lines of an agent and two of a person to app.py.
func (m member) mixedCommit() *fakeclaude.Session {
	s := fakeclaude.Start(m.World, "A prompt that stays private.")
	s.Write("app.py", m.Read("app.py")+code("ai", 3))
	m.Write("app.py", m.Read("app.py")+code("mine", 2))
	m.Commit("Extend the app")
	return s
}

func (m member) push() string { return m.Must("git", "push").Stderr }

// synced is a new clone with the team's records, like a teammate's or a CI job's.
func (m member) synced(name string) member {
	clone := member{m.Clone(name)}
	clone.Must("trace", "sync")
	return clone
}

// onServer changes main in a clone with no hooks, after main has moved on, and then forgets the branch.
func (m member) onServer(merge string) {
	server := m.Clone("server")
	server.Write("app.py", "top = 0\n"+server.Read("app.py"))
	server.Commit("Move on")
	server.Git("tag", "before")
	server.Sh(merge + " && git push -q --tags origin main :feature && git -C ../remote.git gc -q --prune=now")
}

const (
	squash = "git merge -q --squash origin/feature && git commit -qm 'Add the feature (#12)'"
	rebase = "for c in $(git rev-list --reverse main..origin/feature); do git cherry-pick -n $c && git commit -qm Reworded; done"
)

// owners gives a letter for each line: A for AI, H for human, u for unknown.
func (m member) owners(rev, name string) (letters string) {
	var blame struct {
		Ranges []struct {
			Start, End int
			Owner      string
		}
	}
	require.NoError(m.T, json.Unmarshal([]byte(m.Must("trace", "blame", "--json", rev, name).Stdout), &blame))
	for _, r := range blame.Ranges {
		letters += strings.Repeat(map[string]string{"ai": "A", "human": "H", "unknown": "u"}[r.Owner], r.End-r.Start+1)
	}
	return letters
}

func (m member) remote() tools.World { return m.At(m.Remote) }

func (m member) remoteRefs() []string {
	return strings.Fields(m.remote().Git("for-each-ref", "--format=%(refname)"))
}

// remoteBytes is the content of every object on the remote.
func (m member) remoteBytes() string {
	return m.remote().Git("cat-file", "--batch-all-objects", "--batch")
}

func (m member) serverHook(script string) {
	m.remote().Write("hooks/update", "#!/bin/sh\ncase $1 in refs/trace/*) "+script+";; esac\n")
	m.remote().Must("chmod", "+x", "hooks/update")
}
