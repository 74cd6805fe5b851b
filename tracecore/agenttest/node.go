package agenttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Node runs a script in dir and returns what it prints, on both streams. PATH
// holds only dir, where hook, unless it is empty, is the shell script
// trace-hook. The test is skipped without a Node.js that runs TypeScript.
func Node(t testing.TB, dir, hook, script string) string {
	t.Helper()
	node, err := exec.LookPath("node")
	flags := []string{"--experimental-strip-types", "--no-warnings", "--input-type=module", "-e"}
	if err != nil || runtime.GOOS == "windows" || exec.Command(node, append(flags, "0")...).Run() != nil {
		t.Skip("needs a POSIX shell and Node.js 22.6 or later")
	}
	if hook != "" {
		if err := os.WriteFile(filepath.Join(dir, "trace-hook"), []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+hook+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.CommandContext(t.Context(), node, append(flags, script)...)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + dir, "HOME=" + dir}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("node: %v\n%s", err, out)
	}
	return strings.TrimSpace(string(out))
}
