// Package console is what every command needs of its surroundings.
package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"golang.org/x/term"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

// Console is a command's whole view of the outside.
type Console struct {
	Dir     string
	Env     tracecore.Env
	Program func() string // the absolute path of the running tool
	Now     func() time.Time
	Stdin   io.Reader
	Stdout  io.Writer
	Stderr  io.Writer
}

// System returns the console of this process.
func System() Console {
	// A deleted working directory or program shows up as an error where it is needed.
	dir, _ := os.Getwd()
	program := func() string {
		path, _ := os.Executable()
		return path
	}
	return Console{Dir: dir, Env: os.Environ(), Program: program, Now: time.Now, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
}

// Say writes one line for the user to stderr.
func (c Console) Say(format string, args ...any) {
	_, _ = fmt.Fprintln(c.Stderr, Harmless(fmt.Sprintf(format, args...)))
}

// Print writes one line of data to stdout.
func (c Console) Print(format string, args ...any) {
	_, _ = fmt.Fprintln(c.Stdout, Harmless(fmt.Sprintf(format, args...)))
}

// Workspace opens the checkout that holds the working directory.
func (c Console) Workspace(ctx context.Context) (workspace.Workspace, error) {
	w, err := workspace.Open(ctx, c.Dir, c.Env)
	if errors.Is(err, git.ErrNoRepository) {
		err = fmt.Errorf("%w: change to a working tree of one, or run git init", err)
	}
	return w, err
}

// WorkspaceOrFolder is Workspace, but outside git it gives the place where trace run keeps the folder's sessions.
func (c Console) WorkspaceOrFolder(ctx context.Context) (workspace.Workspace, error) {
	w, err := workspace.Open(ctx, c.Dir, c.Env)
	if !errors.Is(err, git.ErrNoRepository) {
		return w, err
	}
	state := c.Env.Get("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		state = filepath.Join(c.Env.Home(), ".local", "state")
	}
	if !filepath.IsAbs(state) {
		return w, fmt.Errorf("%w, and there is no home folder to keep sessions in: set HOME or XDG_STATE_HOME", err)
	}
	root := files.Resolve(c.Dir)
	name := workspace.SafeName(filepath.ToSlash(root))
	return workspace.Outside(root, filepath.Join(state, "trace", name), c.Env), nil
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Colour reports whether stdout may be coloured.
func (c Console) Colour() bool {
	return IsTerminal(c.Stdout) && c.Env.Get("NO_COLOR") == "" && c.Env.Get("TERM") != "dumb"
}

// Harmless spells out the characters that would drive a terminal or reorder
// its text. Line ends and tabs stay.
func Harmless(text string) string {
	if isPlainASCII(text) {
		return text
	}
	unsafe := func(r rune) bool {
		return (unicode.IsControl(r) && r != '\n' && r != '\t') || unicode.Is(unicode.Bidi_Control, r)
	}
	text = strings.ToValidUTF8(text, "\uFFFD")
	if !strings.ContainsFunc(text, unsafe) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case !unsafe(r):
			out.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(&out, `\x%02x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String()
}

func isPlainASCII(text string) bool {
	for _, c := range []byte(text) {
		if (c < ' ' && c != '\n' && c != '\t') || c > '~' {
			return false
		}
	}
	return true
}

// Count writes a number with its noun: "1 session", "2 sessions".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Path makes a file name of the user's absolute.
func (c Console) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.Dir, name)
}
