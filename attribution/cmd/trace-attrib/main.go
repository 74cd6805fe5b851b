// Command trace-attrib adds line ownership to a session stream, and prints the owners of a file's lines.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	gitlib "github.com/go-git/go-git/v5"
	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/gogit"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

const usage = `Usage:
  trace-attrib [--rev REV]        add a session's lines at REV (default HEAD) to its stream
  trace-attrib blame [REV] FILE   print who owns each line, as JSON; without REV, of the working tree

Examples:
  trace-hook session ID | trace-attrib | trace-redact | trace-assemble --out evidence
  trace-attrib blame main src/app.go
`

type command struct {
	dir            string
	env            tracecore.Env
	stdin          io.Reader
	stdout, stderr io.Writer
}

func main() {
	dir, _ := os.Getwd() // Without one, no repository is found.
	os.Exit(command{dir, os.Environ(), os.Stdin, os.Stdout, os.Stderr}.run(context.Background(), os.Args[1:]))
}

func (c command) run(ctx context.Context, args []string) int {
	flags := pflag.NewFlagSet("trace-attrib", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	rev := flags.String("rev", "", "")
	help := flags.BoolP("help", "h", false, "")
	version := flags.Bool("version", false, "")
	err := flags.Parse(args)
	args = flags.Args()
	isBlame := len(args) > 1 && args[0] == "blame" && (len(args) == 2 || (len(args) == 3 && *rev == ""))
	switch {
	case err == nil && *help:
		_, err = fmt.Fprint(c.stdout, usage)
	case err == nil && *version:
		_, err = fmt.Fprintln(c.stdout, "trace-attrib", tracecore.Version())
	case err != nil || (len(args) > 0 && !isBlame):
		_, _ = fmt.Fprintf(c.stderr, "trace-attrib: %v\n\n%s", cmp.Or(err, errors.New("expected no argument, or blame [REV] FILE")), usage)
		return 2
	case len(args) == 3:
		err = c.blame(ctx, args[1], args[2])
	case isBlame:
		err = c.blame(ctx, *rev, args[1])
	default:
		var ws workspace.Workspace
		ws, err = workspace.Open(ctx, c.dir, c.env)
		if err == nil || errors.Is(err, git.ErrNoRepository) {
			err = attribution.Filter(ctx, ws, *rev, c.stdin, c.stdout)
		}
	}
	if err != nil {
		_, _ = fmt.Fprintln(c.stderr, "trace-attrib:", err)
		return 1
	}
	return 0
}

func (c command) blame(ctx context.Context, rev, name string) error {
	ws, err := workspace.Open(ctx, c.dir, c.env)
	path := filepath.ToSlash(name)
	if err == nil {
		if !filepath.IsAbs(name) {
			name = filepath.Join(c.dir, name)
		}
		var inside bool
		path, inside = files.Within(ws.Root, files.ResolveEntry(name))
		if !inside {
			return fmt.Errorf("%q is outside the repository", name)
		}
	} else if _, bare := os.Stat(filepath.Join(c.dir, "objects")); bare != nil || !errors.Is(err, git.ErrNoRepository) {
		return err
	}
	var repo *attribution.Repository
	_, noGit := c.env.LookPath("git")
	switch {
	case noGit != nil:
		opened, err := gitlib.PlainOpenWithOptions(cmp.Or(ws.Root, c.dir), &gitlib.PlainOpenOptions{EnableDotGitCommonDir: true})
		if err != nil {
			return fmt.Errorf("this repository cannot be read without git (%w): install git, or add it to PATH", err)
		}
		repo = attribution.New(gogit.History(opened))
		rev = cmp.Or(rev, "HEAD")
	case ws.InGit():
		repo = attribution.Open(ws)
	default:
		repo = attribution.OpenBare(git.Runner{Dir: c.dir, Env: c.env})
		rev = cmp.Or(rev, "HEAD")
	}
	defer repo.Close()
	if err := c.catchUp(ctx, ws); err != nil {
		_, _ = fmt.Fprintln(c.stderr, "trace-attrib: warning: the agents' latest calls may be missing:", err)
	}
	var blame attribution.Blame
	if rev == "" {
		blame, err = repo.BlameWorkingTree(ctx, path)
	} else {
		blame, err = repo.Blame(ctx, rev, path)
	}
	if err != nil {
		return err
	}
	for _, warning := range repo.Warnings() {
		_, _ = fmt.Fprintln(c.stderr, "trace-attrib: warning:", warning)
	}
	return json.NewEncoder(c.stdout).Encode(blame)
}
