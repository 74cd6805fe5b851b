package git

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// CommitStarted returns when the git commit that runs this hook was started, rounded down to a hundredth of a second.
// It gives false under any other command, and where the system does not show the time.
func CommitStarted(ctx context.Context) (time.Time, bool) {
	const startField = 19 // counted from the state, which follows the name in brackets
	pid, args := findCaller(ctx, nil)
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if !slices.Contains(args, "commit") || len(fields) <= startField {
		return time.Time{}, false
	}
	ticks, _ := strconv.ParseInt(fields[startField], 10, 64)
	var uptime unix.Timespec
	err := unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime)
	age := time.Duration(uptime.Nano()) - time.Duration(ticks)*10*time.Millisecond
	return time.Now().Add(-age), err == nil && ticks > 0 && age >= 0
}
