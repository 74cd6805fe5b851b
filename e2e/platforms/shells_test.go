//go:build linux

package platforms

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

// commandsIn returns the different values of a key in a settings file.
func commandsIn(w tools.World, file, key string) []string {
	var commands []string
	for _, match := range regexp.MustCompile(`"`+key+`": *("(?:[^"\\]|\\.)*")`).FindAllStringSubmatch(w.Read(file), -1) {
		var command string
		require.NoError(w.T, json.Unmarshal([]byte(match[1]), &command))
		commands = append(commands, command)
	}
	require.NotEmpty(w.T, commands, file)
	return slices.Compact(commands)
}

func TestCommittedHooksRunInShAndPowerShell(t *testing.T) {
	t.Parallel()
	powerShell := os.Getenv("TRACE_TEST_POWERSHELL")
	if powerShell == "" {
		t.Skip("PowerShell is not installed: see .ci/tools.sh")
	}
	w := tools.NewWorld(t).With("POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off").Input(`{"text":"é"}`)
	w.Must("trace", "init", "--claude", "--gemini", "--cursor")
	w.Write("../crashing/trace-hook", "#!/bin/sh\necho \"$1\"; cat; echo panic >&2; exit 2\n")
	w.Sh("chmod +x ../crashing/trace-hook")
	for name, file := range map[string]string{"claude-code": ".claude/settings.json", "gemini": ".gemini/settings.json", "cursor": ".cursor/hooks.json"} {
		for _, command := range commandsIn(w, file, "command") {
			// Windows has no /dev/null, so PowerShell must not use it.
			elsewhere := strings.ReplaceAll(command, "/dev/null", "/no/such/device")
			for _, shell := range [][]string{{"/bin/sh", "-c", command}, {powerShell, "-NoProfile", "-Command", elsewhere}} {
				crashed := w.With("PATH="+w.Path("../crashing")+":/bin").Must(shell[0], shell[1:]...)
				assert.Equal(t, name+"\n"+`{"text":"é"}`, strings.TrimSpace(crashed.Stdout), shell)
				assert.Empty(t, crashed.Stderr, shell)
				assert.Zero(t, w.With("PATH=/bin").Run(shell[0], shell[1:]...), "without the tools: %q", shell)
			}
		}
	}
}

func TestTheFirstReleasesHooksRunOnceUntilInitReplacesThem(t *testing.T) {
	t.Parallel()
	w := tools.NewWorld(t)
	w.With("PATH="+tools.Released(t)+":"+w.Getenv("PATH")).Must("trace", "init", "--claude")
	w.Commit("Set up")
	w.Git("push", "-q")
	mate := w.Clone("mate")
	s := fakeclaude.Start(mate, "Work.")
	assert.FileExists(t, mate.Path(".claude/settings.local.json"))
	assert.Len(t, s.Commands("PreToolUse", "Write"), 1)
	assert.Empty(t, mate.Git("status", "--porcelain"))
	assert.Contains(t, mate.Run("trace", "doctor").Stdout, "do not start on Windows")

	mate.Must("trace", "init")
	assert.Len(t, s.Commands("PreToolUse", "Write"), 1)
	assert.NotContains(t, mate.Must("trace", "doctor").Stdout, "Windows")

	// A teammate who has not upgraded fires the hooks of both releases.
	mate.Commit("Upgrade the hooks")
	mate.Git("push", "-q")
	w = w.With("PATH=" + tools.Released(t) + ":" + w.Getenv("PATH"))
	w.Git("pull", "-q")
	s = fakeclaude.Start(w, "Work.")
	s.Write("a.py", code("a"))
	s.Edit("a.py", "a_b", "a_x")
	s.Sh("echo 'shell = load(1)' >> a.py")
	w.Write("a.py", w.Read("a.py")+code("mine"))
	w.Commit("Work")
	assert.Regexp(t, "^(ai )+human$", owners(w, "a.py"))
}
