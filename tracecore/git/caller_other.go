//go:build !windows

package git

import (
	"bytes"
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
		stat, err := os.ReadFile("/proc/" + pid + "/stat")
		// After the name in brackets come the state and the parent.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if err != nil || len(fields) < 2 {
			return "", nil
		}
		parent = fields[1]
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
