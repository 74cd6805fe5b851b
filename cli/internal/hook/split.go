package hook

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

// saySplit shows a person at a terminal that a commit's AI lines were recorded.
// It is a courtesy, so whatever fails only leaves it unsaid.
func saySplit(ctx context.Context, c console.Console, w workspace.Workspace) {
	if !console.IsTerminal(c.Stderr) || recording.InAgentShell(c.Env) || !isPlainCommit(git.Caller(ctx, c.Env)) {
		return
	}
	repository := attribution.Open(w)
	defer repository.Close()
	head, err := w.Git().Line(ctx, "rev-parse", "HEAD")
	if err != nil {
		return
	}
	note, err := repository.Note(ctx, head)
	if err != nil {
		return
	}
	recorded, err := record.Parse(note)
	if err != nil {
		return
	}
	added := map[record.Kind]int{}
	for _, file := range recorded.Files {
		for _, span := range file.Added {
			added[span.Kind] += span.Len()
		}
	}
	if added[record.AI] == 0 {
		return
	}
	// The environment as it came holds the settings of git -c.
	if wanted, _ := (git.Runner{Dir: c.Dir, Env: c.Env}).Line(ctx, "config", "--type=bool", "trace.summary"); wanted == "false" {
		return
	}
	split := fmt.Sprintf("%d AI and %d human", added[record.AI], added[record.Human])
	if added[record.Unknown] > 0 {
		split = fmt.Sprintf("%d AI, %d human and %d unknown", added[record.AI], added[record.Human], added[record.Unknown])
	}
	c.Say("trace: %s lines added", split)
}

// isPlainCommit reports whether git runs as git commit without --quiet, and not for a
// rebase or the like. Where the system does not show its command line, it assumes so.
func isPlainCommit(command []string) bool {
	at := slices.Index(command, "commit")
	if at < 0 {
		return len(command) == 0
	}
	const takeValues = "mFcCt"
	isValue := false
	for _, word := range command[at+1:] {
		switch {
		case isValue:
			isValue = false
		case word == "--":
			return true
		case word == "--quiet":
			return false
		case strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--"):
			letters := word
			if value := strings.IndexAny(word, takeValues); value >= 0 {
				letters = word[:value]
				isValue = value == len(word)-1
			}
			if strings.Contains(letters, "q") {
				return false
			}
		}
	}
	return true
}
