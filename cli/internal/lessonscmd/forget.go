package lessonscmd

import (
	"context"
	"fmt"

	"github.com/trace/trace/lessons/command"
	"github.com/trace/trace/tracecore/workspace"
)

// Forget removes what lessons hold of forgotten sessions, and returns the files of those that a person kept.
func Forget(ctx context.Context, w workspace.Workspace, sessions []string) (kept []string, err error) {
	kept, err = command.Forget(ctx, command.Host{Dir: w.Root, Env: w.Env}, w.Private("lessons"), sessions)
	if err != nil {
		return kept, fmt.Errorf("lessons may still hold the text: run trace forget again when this is mended: %w", err)
	}
	return kept, nil
}
