package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCommandLine(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	dir, file := filepath.Join(root, "sub"), filepath.Join(root, "input")
	leak, clean := "DB_PASS=hunter"+"2\n", "DB_PASS=[CHAINLOOP_TRACE_REDACTED:password]\n"
	require.NoError(t, os.Mkdir(dir, 0o700))
	for name, content := range map[string]string{
		".git": "gitdir: elsewhere", "input": leak, "bad.toml": "[",
		".gitleaks.toml": "[[rules]]\nid = 'acme'\nregex = 'acme-\\d+'\n[allowlist]\nstopwords = ['hunter']",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
	}
	for _, c := range []struct {
		args                  []string
		stdin, stdout, stderr string
		status                int
	}{
		{stdin: leak, stdout: clean},
		{args: []string{"-"}, stdin: leak, stdout: clean},
		{args: []string{"--format", "text", file}, stdout: clean},
		{stdin: "acme-1", stdout: "[CHAINLOOP_TRACE_REDACTED:acme]"},
		{args: []string{"--no-repo-rules"}, stdin: "acme-1", stdout: "acme-1"},
		{args: []string{"--unsafe-allowlists"}, stdin: leak, stdout: leak},
		{args: []string{"--report"}, stdin: leak, stdout: `{"rule":"password","line":1,"start":8,"end":15}` + "\n"},
		{args: []string{"--check"}, stdin: leak, stderr: "secrets found: 1 (password)", status: 1},
		{args: []string{"--check"}, stdin: clean},
		{args: []string{"--format", "stream"}, stdin: leak, stderr: "not a session stream", status: 1},
		{args: []string{"--rules", filepath.Join(root, "bad.toml")}, stdin: leak, stderr: "bad.toml", status: 1},
		{args: []string{filepath.Join(root, "absent")}, stderr: "absent", status: 1},
		{args: []string{"--format", "xml"}, stderr: "unknown format", status: 2},
		{args: []string{"--nope"}, stderr: "--help", status: 2},
		{args: []string{"a", "b"}, stderr: "one file", status: 2},
	} {
		var stdout, stderr bytes.Buffer
		assert.Equal(t, c.status, run(c.args, dir, strings.NewReader(c.stdin), &stdout, &stderr), c.args)
		assert.Equal(t, c.stdout, stdout.String(), c.args)
		assert.Contains(t, stderr.String(), c.stderr)
		assert.Equal(t, c.stderr == "", stderr.Len() == 0, c.args)
	}
}

func TestHelpAndVersion(t *testing.T) {
	t.Parallel()
	for flag, want := range map[string]string{"--help": "Examples:", "--version": "trace-redact "} {
		var stdout, stderr bytes.Buffer
		assert.Zero(t, run([]string{flag}, "", nil, &stdout, &stderr))
		assert.Contains(t, stdout.String(), want)
	}
}
