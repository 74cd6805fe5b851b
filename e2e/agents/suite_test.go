//go:build agents

package agents

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/stored"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// checks holds the proof of each row of the table, by the row's name.
var checks = map[string]func(*testing.T, *stage){
	"Install and uninstall": checkInstall,
	"One wrapped run":       checkWrappedRun,
	"Two agents":            checkTwoAgents,
	"Doctor":                checkDoctor,

	"Conversation":    checkConversation,
	"Tokens and cost": checkTokens,
	"Models":          checkModels,
	"Subagents":       checkSubagents,
	"Missed start":    checkMissedStart,
	"Resume":          checkResume,

	"Line owners":     checkLineOwners,
	"Partial commits": checkPartialCommits,
	"Generated lines": checkGeneratedLines,
	"Shell changes":   checkShellChanges,
	"Net lines":       checkNetLines,
	"Later changes":   checkLaterChanges,
	"Line ranges":     checkLineRanges,
	"Rewrites":        checkRewrites,

	"Welcome":           checkWelcome,
	"Note after a push": checkPushNote,
	"Login warning":     checkLoginWarning,

	"Capture instruction": checkInstruction,
	"Capture reminder":    checkReminder,
	"Local sources":       checkLocalSources,
	"Source details":      checkSourceDetails,
	"Skills":              checkSkills,
	"Source pointers":     checkSourcePointers,
	"Pasted images":       checkPastedImages,

	"Redaction":     checkRedaction,
	"Media":         checkMedia,
	"Allow markers": checkAllowMarkers,

	"Trailer":          checkTrailer,
	"Upload":           checkUpload,
	"Local store":      checkLocalStore,
	"Another checkout": checkAnotherCheckout,

	"Hints":  checkHints,
	"Guards": checkGuards,
}

// TestFeatures holds each agent to its column of the table.
func TestFeatures(t *testing.T) {
	rows := table(t)
	wanted := strings.ToLower(os.Getenv("TRACE_AGENTS_FEATURE"))
	var names []string
	for _, row := range rows {
		names = append(names, row.Name)
	}
	for name := range checks {
		assert.Contains(t, names, name, "a check has no row in the table")
	}
	require.Contains(t, strings.ToLower(strings.Join(names, "\n")), wanted, "TRACE_AGENTS_FEATURE matches no row")

	for _, agent := range chosen(t) {
		t.Run(agent.ID, func(t *testing.T) {
			t.Parallel()
			s := &stage{Agent: agent, owner: t, played: map[string]any{}}
			for _, row := range rows {
				if !strings.Contains(strings.ToLower(row.Name), wanted) {
					continue
				}
				t.Run(row.Name, func(t *testing.T) {
					if cell := row.Cells[agent.Title]; !cell.Claimed() {
						t.Skip(cell.Verdict + ": " + cell.Reason)
					}
					require.Contains(t, checks, row.Name, "the table makes a claim that nothing checks")
					checks[row.Name](t, s)
				})
			}
		})
	}
}

// stage plays the scenes of one agent. Starting an agent is slow, so a scene
// is played once, when the first check asks for it, and notes what many checks need.
type stage struct {
	driver.Agent
	owner  *testing.T
	played map[string]any
}

func scene[Notes any](t *testing.T, s *stage, name string, play func(tools.World, driver.Agent) Notes) Notes {
	t.Helper()
	if _, tried := s.played[name]; !tried {
		s.played[name] = nil
		s.played[name] = play(tools.NewWorldIn(t, workspace(s.owner, s.ID+"-"+name), tools.Bin(t)), s.Agent)
	}
	notes, ok := s.played[name].(Notes)
	require.True(t, ok, "the scene %q broke off in an earlier check", name)
	return notes
}

// storeOf returns the folder of a checkout's evidence sets.
func storeOf(w tools.World) string { return w.Path(".git/chainloop-trace/local-sessions") }

// storedSessions lists the sessions that have an evidence set.
func storedSessions(w tools.World) []string {
	var ids []string
	entries, _ := os.ReadDir(storeOf(w))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			ids = append(ids, entry.Name())
		}
	}
	return ids
}

// evidence returns a session's set as it is now.
func evidence(w tools.World, session string) stored.Set {
	w.T.Helper()
	set, err := stored.Read(filepath.Join(storeOf(w), session))
	if err != nil {
		require.NoError(w.T, err, "the evidence of %s; trace doctor says:\n%s", session, w.Run("trace", "doctor").Stdout)
	}
	return set
}

func trailer(w tools.World, revision string) string {
	return w.Git("log", "-1", "--format=%(trailers:key=Chainloop-Trace-Sessions,valueonly)", revision)
}

// holds asserts that a long text has a part, and does not print the text.
func holds(t *testing.T, text, part, what string) {
	t.Helper()
	assert.True(t, strings.Contains(text, part), "%s lacks %q", what, part)
}

// lacks asserts that a long text is without a part, and prints the place where it is not.
func lacks(t *testing.T, text, part, what string) {
	t.Helper()
	if at := strings.Index(text, part); at >= 0 {
		t.Errorf("%s holds %q %d times, first here:\n%s", what, part, strings.Count(text, part), text[max(0, at-400):min(len(text), at+len(part)+100)])
	}
}
