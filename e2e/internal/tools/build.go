// Package tools gives end-to-end tests the built programs and a scratch world to run them in.
//
//	func TestMain(m *testing.M) { os.Exit(tools.Main(m)) }
//
//	func TestInit(t *testing.T) {
//		w := tools.NewWorld(t)
//		w.Must("trace", "init", "--claude")
//	}
package tools

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// BinVariable names a folder that already holds the tools, which spares the build.
const BinVariable = "TRACE_BIN"

// prefix is the temporary installation, once there is one.
var prefix string

var build = sync.OnceValues(func() (string, error) {
	if dir := os.Getenv(BinVariable); dir != "" {
		return filepath.Abs(dir)
	}
	root, err := Checkout()
	if err != nil {
		return "", err
	}
	prefix, err = os.MkdirTemp("", "trace-tools-")
	if err != nil {
		return "", err
	}
	if out, err := exec.Command("make", "-C", root, "install", "PREFIX="+prefix).CombinedOutput(); err != nil {
		return "", fmt.Errorf("make install: %w\n%s", err, out)
	}
	return filepath.Join(prefix, "bin"), nil
})

// Dir returns the folder of the tools, building them at the first call unless TRACE_BIN is set.
func Dir() (string, error) { return build() }

// Bin is Dir for a test, which it fails on an error.
func Bin(t testing.TB) string {
	t.Helper()
	dir, err := Dir()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Cleanup removes what Dir built. Call it when all tests have ended.
func Cleanup() {
	if prefix != "" {
		_ = os.RemoveAll(prefix)
	}
}

// Main runs the tests, cleans up and returns the exit status.
func Main(m *testing.M) int {
	defer Cleanup()
	return m.Run()
}

// Checkout returns the root of the source tree that holds the working directory.
func Checkout() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("no go.work above the working directory: run the tests inside the source tree")
}

var released = sync.OnceValues(func() (string, error) {
	root, err := Checkout()
	if err != nil {
		return "", err
	}
	script := exec.Command(filepath.Join(root, "scripts", "released.sh"))
	script.Stderr = os.Stderr
	folder, err := script.Output()
	return filepath.Join(strings.TrimSpace(string(folder)), "bin"), err
})

// Released returns the folder of the last release's tools, which teammates who have not upgraded still run.
func Released(t testing.TB) string {
	t.Helper()
	dir, err := released()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}
