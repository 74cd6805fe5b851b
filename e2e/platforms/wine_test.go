//go:build linux && wine

package platforms

import (
	"crypto/rand"
	"encoding/gob"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/tools"
	"github.com/trace/trace/e2e/platforms/internal/relay"
)

// Where Debian's wine64 puts its programs.
const (
	wine       = "/usr/lib/wine/wine64"
	wineServer = "/usr/lib/wine/wineserver64"
)

// Go's runtime needs this function, which Wine 8 lacks.
const randomLibrary = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"

// wineWorld returns a world whose tools are the Windows builds. Wine shows Linux's files as drive Z.
func wineWorld(t *testing.T) tools.World {
	require.FileExists(t, wine, "install Debian's wine64")
	base, bin := t.TempDir(), t.TempDir()
	const commands = "github.com/trace/trace/cli/cmd/"
	build(t, "windows", bin+"/", commands+"trace", commands+"trace-hook", "./internal/git", "./internal/probe")
	w := tools.NewWorldIn(t, base, bin)
	address, key := serveGit(t, &w)
	w = w.With(relay.AddressVariable+"="+address, relay.KeyVariable+"="+key,
		"WINEPREFIX="+w.Base+"/wine", "WINESERVER="+wineServer, "WINEPATH=Z:"+bin, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml=")

	// An agent on Windows names its paths with a drive.
	w.Write(bin+"/trace-hook", fmt.Sprintf("#!/bin/sh\nsed 's#\"%s#\"Z:%[1]s#g' | %s %s/trace-hook.exe \"$@\"\n", w.Base, wine, bin))
	w.Write(bin+"/trace", fmt.Sprintf("#!/bin/sh\nexec %s %s/trace.exe \"$@\"\n", wine, bin))
	w.Write(bin+"/random.def", randomLibrary)
	w.At(bin).Sh("chmod +x trace trace-hook && mkdir $WINEPREFIX")

	// The server and Wine's services outlive each program, so they get none of its pipes.
	t.Cleanup(func() { w.Sh("$WINESERVER -k; $WINESERVER -w") })
	w.Sh("{ $WINESERVER -p && " + wine + " wineboot --init; } </dev/null >/dev/null 2>&1")
	w.At(bin).Sh("ld -m i386pep --shared -e 0 -o $WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll random.def")
	return w
}

// serveGit runs git for each git.exe that connects, with the environment that w has by then.
func serveGit(t *testing.T, w *tools.World) (address, key string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	key = rand.Text()
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			go runGit(connection, key, w.Env)
		}
	}()
	return listener.Addr().String(), key
}

func runGit(connection net.Conn, key string, env []string) {
	defer connection.Close()
	decoder := gob.NewDecoder(connection)
	var request relay.Request
	if decoder.Decode(&request) != nil || request.Key != key {
		return
	}
	cmd := exec.Command("git")
	for _, arg := range request.Args {
		cmd.Args = append(cmd.Args, forLinux(arg))
	}
	cmd.Dir = forLinux(request.Dir)
	cmd.Env = slices.Clone(env)
	for _, pair := range request.Env {
		if name, value, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "GIT_") {
			cmd.Env = append(cmd.Env, name+"="+forLinux(value))
		}
	}
	sender := relay.NewSender(connection)
	cmd.Stdout = relay.Stream{Sender: sender, Kind: relay.Output}
	cmd.Stderr = relay.Stream{Sender: sender, Kind: relay.Errors}
	input, _ := cmd.StdinPipe()
	fed := make(chan struct{})
	go func() {
		defer close(fed)
		feed(input, decoder)
	}()
	_ = cmd.Run()
	_ = sender.Send(relay.Frame{Kind: relay.End, Status: cmd.ProcessState.ExitCode()})
	<-fed // To close with input unread would reset the connection.
}

func feed(input io.WriteCloser, decoder *gob.Decoder) {
	defer input.Close()
	for {
		var frame relay.Frame
		if decoder.Decode(&frame) != nil || frame.Kind == relay.End {
			return
		}
		_, _ = input.Write(frame.Data)
	}
}

func forLinux(path string) string {
	if rest, ok := strings.CutPrefix(path, "Z:"); ok {
		return strings.ReplaceAll(rest, `\`, "/")
	}
	return path
}

// probeAs copies the probe under a name.
func probeAs(w tools.World, name string) string {
	probe, err := os.ReadFile(filepath.Join(strings.TrimPrefix(w.Getenv("WINEPATH"), "Z:"), "probe.exe"))
	require.NoError(w.T, err)
	w.Write(name, string(probe))
	return w.Path(name)
}
