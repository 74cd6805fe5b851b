package agenttest

import (
	"os"
	"strings"
	"testing"

	"github.com/trace/trace/tracecore/agent"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// FromLines writes lines to a file with the name, and returns the transcript that starts there.
func FromLines(t testing.TB, provider agent.Provider, name string, lines ...string) agent.Transcript {
	t.Helper()
	return Locate(t, provider, Write(t, t.TempDir(), name, strings.Join(lines, "\n")+"\n"))
}

// Expected returns the true totals of an agent's shared samples, and skips the test without them.
func Expected(t testing.TB, folder string) gjson.Result {
	t.Helper()
	data, err := os.ReadFile(Shared(t, "samples/"+folder+"/expected.json"))
	require.NoError(t, err)
	return gjson.ParseBytes(data)
}

// ToolCounts adds up tool counts that are listed by stream.
func ToolCounts(streams gjson.Result) map[string]int {
	counts := map[string]int{}
	for stream := range streams.Values() {
		for tool, count := range stream.All() {
			counts[tool.Str] += int(count.Int())
		}
	}
	return counts
}

// Causes returns the causes of the problems that a provider finds at a site, one a line.
func Causes(t testing.TB, provider agent.Provider, site agent.Site) string {
	t.Helper()
	var causes []string
	for _, problem := range provider.(agent.Diagnoser).Diagnose(t.Context(), site) {
		require.NotEmpty(t, problem.Fix, problem.Cause)
		causes = append(causes, problem.Cause)
	}
	return strings.Join(causes, "\n")
}

// Install writes a provider's settings into a new checkout, and returns it as a site with a home folder of its own.
func Install(t testing.TB, provider agent.Provider) agent.Site {
	t.Helper()
	root := t.TempDir()
	for _, file := range provider.Settings(agent.Options{}) {
		content, err := file.Add(nil)
		require.NoError(t, err)
		Write(t, root, file.Path, string(content))
	}
	return agent.Site{Dir: root, Root: root, Primary: root, Env: homeEnv(t)}
}
