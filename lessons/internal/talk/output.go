package talk

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Unwrap returns what a command printed, without the ids and timings that agents
// put round it. Those would become the summary, and make each sighting look new.
func Unwrap(result string) (output string, failed bool) {
	if strings.HasPrefix(result, "{") {
		var report struct {
			Output, Stdout, Stderr string
			ExitCode               *int
			Metadata               struct {
				ExitCode *int `json:"exit_code"`
			}
		}
		if json.Unmarshal([]byte(result), &report) != nil {
			return result, false
		}
		code := cmp.Or(report.ExitCode, report.Metadata.ExitCode)
		printed := cmp.Or(report.Output, strings.TrimSpace(report.Stdout+"\n"+report.Stderr))
		if code == nil {
			return result, false
		}
		return cmp.Or(printed, result), *code != 0
	}
	if strings.HasPrefix(result, "Command: ") {
		// The command and its folder come first, and may hold any text.
		_, afterCommand, _ := strings.Cut(result, "\nDirectory: ")
		if _, rest, ok := strings.Cut(afterCommand, "\nOutput: "); ok {
			result = "Output: " + rest
		}
	}
	if !labelled(result, "Chunk ID: ", "Exit code: ", "Wall time: ", "<untrusted_context>\nOutput: ", "Output: ") {
		return result, false
	}
	_, rest, _ := strings.Cut(result, "Output:")
	lines := slices.DeleteFunc(strings.Split(rest, "\n"), func(line string) bool {
		return labelled(line, "Error: (none)", "Exit Code: ", "Signal: ", "Process Group PGID: ", "</untrusted_context>")
	})
	return cmp.Or(strings.TrimSpace(strings.Join(lines, "\n")), result), failedStatus().MatchString(result)
}

func labelled(s string, labels ...string) bool {
	return slices.ContainsFunc(labels, func(label string) bool { return strings.HasPrefix(s, label) })
}

// failedStatus finds the line on which an agent reports an exit status other than 0.
var failedStatus = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:Exit [Cc]ode:?|Process exited with code|Command exited with code) -?[1-9]\d*\s*$`)
})
