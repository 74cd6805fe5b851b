package sign

import (
	"cmp"
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/trace/trace/tracecore"
)

// pipePrefix starts the name of a named pipe, on which the ssh-agent of Windows listens.
const pipePrefix = `\\.\pipe\`

func agentAddress(env tracecore.Env) string {
	address := env.Get("SSH_AUTH_SOCK")
	if runtime.GOOS == "windows" {
		return cmp.Or(filepath.FromSlash(address), pipePrefix+"openssh-ssh-agent")
	}
	return address
}

func dialAgent(ctx context.Context, address string) (io.ReadWriteCloser, error) {
	if strings.HasPrefix(address, pipePrefix) {
		return os.OpenFile(address, os.O_RDWR, 0)
	}
	return new(net.Dialer).DialContext(ctx, "unix", address)
}
