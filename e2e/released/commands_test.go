// Package released holds the tools to what the last release promised.
package released

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/tools"
)

func TestMain(m *testing.M) { os.Exit(tools.Main(m)) }

var (
	flagName = regexp.MustCompile(`(?:^|[\s\[|,])(--?[a-zA-Z][a-z-]*)\b`)
	// A list of commands has a name, a gap and a sentence.
	listedCommand = regexp.MustCompile(`(?m)^ +([a-z][a-z-]+) +[A-Z][a-z ]`)
)

func matches(pattern *regexp.Regexp, text string) []string {
	var found []string
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func help(w tools.World, command []string) string {
	result := w.Must(command[0], append(slices.Clone(command[1:]), "--help")...)
	text, _, _ := strings.Cut(result.Stdout, "\nExample")
	return text
}

func TestEveryReleasedCommandAndFlagIsKept(t *testing.T) {
	t.Parallel()
	old := tools.NewWorldIn(t, t.TempDir(), tools.Released(t))
	current := tools.NewWorld(t)
	queue := [][]string{
		{"trace"}, {"git-trace"}, {"trace-hook"}, {"trace-hook", "session"},
		{"trace-attrib"}, {"trace-redact"}, {"trace-assemble"}, {"trace-lessons"},
	}
	commands, flags := 0, 0
	for ; len(queue) > 0; queue = queue[1:] {
		command := queue[0]
		was := help(old, command)
		is := help(current, command)
		assert.Subset(t, matches(flagName, is), matches(flagName, was), "the flags of %s", command)
		commands++
		flags += len(matches(flagName, was))
		if !slices.Contains([]string{"trace", "trace lessons", "trace-lessons"}, strings.Join(command, " ")) {
			continue
		}
		for _, name := range matches(listedCommand, was) {
			queue = append(queue, append(slices.Clone(command), name))
		}
	}
	require.Greater(t, commands, 40, "the released help was not understood")
	require.Greater(t, flags, 80, "the released help was not understood")
}
