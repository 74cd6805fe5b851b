// Package agenttest checks that a provider keeps the contract of
// [agent.Provider]. A provider's tests describe its recorded data in a [Suite]
// and pass that to [Run].
package agenttest

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/trace/trace/tracecore/agent"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Suite is a provider with samples of its agent's data.
type Suite struct {
	Provider agent.Provider
	// Payloads are valid hook payloads.
	Payloads [][]byte
	Sessions []Session
	// UserSettings holds, by [agent.SettingsFile.Path], a file with the user's own content.
	UserSettings map[string]string
	// Command is a user's command line for Launch. Without one, Launch is not checked.
	Command []string
}

// Session is a transcript with its true totals.
type Session struct {
	Name       string
	Transcript agent.Transcript
	// Tokens holds the usage by model, subagents included. Nil is not checked.
	Tokens map[string]agent.Tokens
	// Tools holds the calls by tool, subagents included. Nil is not checked.
	Tools map[string]int
}

// Run checks the whole contract, in subtests.
func Run(t *testing.T, suite Suite) {
	t.Helper()
	t.Run("info", suite.checkInfo)
	t.Run("settings", suite.checkSettings)
	if configurer, ok := suite.Provider.(agent.UserConfigurer); ok {
		t.Run("user settings", func(t *testing.T) { suite.checkUserSettings(t, configurer) })
	}
	t.Run("payloads", suite.checkPayloads)
	t.Run("bad payloads", suite.checkBadPayloads)
	t.Run("no transcript", suite.checkNoTranscript)
	if len(suite.Command) > 0 {
		t.Run("launch", suite.checkLaunch)
	}
	for _, session := range suite.Sessions {
		t.Run("session "+session.Name, func(t *testing.T) { suite.checkSession(t, session) })
	}
}

func (s Suite) checkInfo(t *testing.T) {
	info := s.Provider.Info()
	assert.Regexp(t, `^[a-z][a-z0-9-]*$`, info.Name)
	assert.Regexp(t, `^[a-z][a-z0-9-]*$`, info.Flag)
	assert.NotEmpty(t, info.Title)
	assert.NotEmpty(t, info.Programs)
	assert.NotEmpty(t, info.Markers)
	assert.Positive(t, info.ContextLimit)
}

// Shared returns the path of a file in the folder "shared" beside the
// checkout, and skips the test when there is none.
func Shared(t testing.TB, name string) string {
	t.Helper()
	dir, err := os.Getwd()
	require.NoError(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		path := filepath.Join(dir, "shared", name)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	t.Skipf("shared/%s is not beside the checkout", name)
	return ""
}

// Lines returns the lines of a file that are not blank.
func Lines(t testing.TB, path string) [][]byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return slices.DeleteFunc(bytes.Split(data, []byte("\n")), func(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 })
}

// Write makes a file below dir, with its folders, and returns its path.
func Write(t testing.TB, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Locate returns the transcript that starts at a file, as for one that a user names.
func Locate(t testing.TB, provider agent.Provider, path string) agent.Transcript {
	t.Helper()
	path, err := filepath.Abs(path)
	require.NoError(t, err)
	session := agent.Session{Transcript: path}
	sources, err := provider.Locate(session, homeEnv(t))
	require.NoError(t, err)
	require.NotEmpty(t, sources)
	return agent.Transcript{Session: session, Sources: sources}
}

// Read returns everything that a provider reads from a transcript.
func Read(t testing.TB, provider agent.Provider, transcript agent.Transcript) ([]agent.Entry, agent.Summary) {
	t.Helper()
	var entries []agent.Entry
	summary, err := provider.Read(t.Context(), transcript, func(entry agent.Entry) error {
		entry.JSON = bytes.Clone(entry.JSON)
		entries = append(entries, entry)
		return nil
	})
	require.NoError(t, err)
	return entries, summary
}

// Tokens sums a summary's responses by model.
func Tokens(summary agent.Summary) map[string]agent.Tokens {
	sums := map[string]agent.Tokens{}
	for _, response := range summary.Responses {
		sums[response.Model] = sums[response.Model].Plus(response.Tokens)
	}
	return sums
}
