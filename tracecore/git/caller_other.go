//go:build !windows

package git

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/trace/trace/tracecore"
)

func describeProcess(ctx context.Context, env tracecore.Env, pid string) (parent string, args []string) {
	if runtime.GOOS == "linux" {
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
