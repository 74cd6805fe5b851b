package git

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/trace/trace/tracecore"
)

// Caller returns the command line of the git that runs this hook, since git
// tells a hook nothing of --amend or --dry-run. It is nil where the system
// does not show it. On macOS, an argument that holds spaces comes apart.
func Caller(ctx context.Context, env tracecore.Env) []string {
	_, args := findCaller(ctx, env)
	return args
}

func findCaller(ctx context.Context, env tracecore.Env) (pid string, args []string) {
	const mostWrappers = 8
	pid = strconv.Itoa(os.Getppid())
	for range mostWrappers {
		parent, args := describeProcess(ctx, env, pid)
		if len(args) == 0 || strings.TrimSuffix(filepath.Base(args[0]), ".exe") == "git" {
			return pid, args
		}
		pid = parent
	}
	return "", nil
}
