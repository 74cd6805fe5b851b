package git

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/trace/trace/tracecore"
)

// Caller returns the command line of the git that runs this hook, since git
// tells a hook nothing of --amend or --dry-run. It is nil where the system
// does not show it. Outside Linux, an argument that holds spaces comes apart.
func Caller(ctx context.Context, env tracecore.Env) []string {
	const mostWrappers = 8
	pid := strconv.Itoa(os.Getppid())
	for range mostWrappers {
		parent, args := describeProcess(ctx, env, pid)
		if len(args) == 0 || filepath.Base(args[0]) == "git" {
			return args
		}
		pid = parent
	}
	return nil
}

func describeProcess(ctx context.Context, env tracecore.Env, pid string) (parent string, args []string) {
	switch runtime.GOOS {
	case "windows":
		return "", nil
	case "linux":
		line, _ := os.ReadFile("/proc/" + pid + "/cmdline")
		status, err := os.ReadFile("/proc/" + pid + "/status")
		if err != nil {
			return "", nil
		}
		_, parent, _ = strings.Cut(string(status), "\nPPid:\t")
		parent, _, _ = strings.Cut(parent, "\n")
		return parent, strings.Split(strings.TrimSuffix(string(line), "\x00"), "\x00")
	}
	ps := exec.CommandContext(ctx, "/bin/ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", pid)
	ps.Env = env
	out, _ := ps.Output()
	if fields := strings.Fields(string(out)); len(fields) > 1 {
		return fields[0], fields[1:]
	}
	return "", nil
}
