// Package isolate moves a program into namespaces from which no agent can reach a network.
package isolate

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
)

// insideVariable marks the second start of the program. Check never believes it.
const insideVariable = "TRACE_AGENTS_INSIDE"

// start brings loopback up. It then stays as the first process, to reap orphans.
const start = `PATH=$PATH:/usr/sbin:/sbin ip link set lo up && "$@"; exit $?`

// Inside reports whether Restart started this process.
func Inside() bool { return os.Getenv(insideVariable) != "" }

// Restart runs this program again with loopback as its only network, and
// returns its exit status. The new process namespace ends whatever it leaves behind.
func Restart(env ...string) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	args := []string{"--net", "--pid", "--fork", "--kill-child", "--mount-proc"}
	if os.Geteuid() != 0 {
		args = append(args, "--user", "--map-root-user")
	}
	args = append(append(args, "sh", "-c", start, "sh", self), os.Args[1:]...)
	cmd := exec.Command("unshare", args...)
	cmd.Env = append(append(os.Environ(), env...), insideVariable+"=1")
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		return 0, fmt.Errorf("agents run only in a network namespace, which needs Linux with unshare and ip: %w", err)
	}
	return cmd.ProcessState.ExitCode(), nil
}

// Check fails unless loopback is the only network that is up.
func Check() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	return onlyLoopback(interfaces)
}

// onlyLoopback accepts interfaces that are down, as some kernels put tunnel devices in every namespace.
func onlyLoopback(interfaces []net.Interface) error {
	for _, candidate := range interfaces {
		if candidate.Flags&net.FlagUp != 0 && candidate.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("refusing to run an agent while the network interface %s is up: use make test-agents", candidate.Name)
		}
	}
	return nil
}
