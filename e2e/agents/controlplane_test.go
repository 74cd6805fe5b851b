//go:build agents

package agents

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/require"
)

// standInVariable carries the path of the chainloop stand-in into the namespace.
const standInVariable = "TRACE_AGENTS_CHAINLOOP"

// The mode is in a file, so that it can change while an agent runs.
const standInShim = `#!/bin/sh
STANDIN_DIR='%s' STANDIN_MODE=$(cat '%[1]s/mode') exec '%s' "$@"
`

func buildStandIn(dir string) (string, error) {
	root, err := tools.Checkout()
	if err != nil {
		return "", err
	}
	program := filepath.Join(dir, "standin")
	build := exec.Command("go", "build", "-o", program, "./controlplane/internal/standin")
	build.Dir = filepath.Join(root, "evidence")
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the chainloop stand-in: %w\n%s", err, out)
	}
	return program, nil
}

// controlPlane is the stand-in, installed as the chainloop program of a world.
type controlPlane struct {
	world tools.World
	dir   string
}

func newControlPlane(w tools.World) controlPlane {
	dir := filepath.Join(w.Base, "plane")
	// The home folder's profile keeps it on the PATH of a login shell, as Codex uses.
	w.Write(filepath.Join(w.Home, ".profile"), "PATH="+dir+":$PATH\n")
	w.Write(dir+"/chainloop", fmt.Sprintf(standInShim, dir, os.Getenv(standInVariable)))
	require.NoError(w.T, os.Chmod(dir+"/chainloop", 0o755))
	plane := controlPlane{w.With("PATH=" + dir + ":" + w.Getenv("PATH")), dir}
	plane.logIn()
	return plane
}

func (p controlPlane) expire() { p.world.Write(p.dir+"/mode", "expired") }
func (p controlPlane) logIn()  { p.world.Write(p.dir+"/mode", "") }

// attested returns the session documents of all attestations that were pushed.
func (p controlPlane) attested() []string {
	paths, _ := filepath.Glob(p.dir + "/pushed/*/ai-coding-session*")
	var documents []string
	for _, path := range paths {
		documents = append(documents, p.world.Read(path))
	}
	return documents
}
