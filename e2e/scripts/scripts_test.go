// Package scripts tests the built tools with one readable script for each behaviour.
package scripts

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

type withTools struct{ *testing.M }

func (m withTools) Run() int { return tools.Main(m.M) }

func TestMain(m *testing.M) {
	testscript.Main(withTools{m}, map[string]func(){"stand-in": standIn})
}

// Each script starts in project, a clone with one pushed commit. Its own files lie in $WORK.
func TestScripts(t *testing.T) {
	own := filepath.SplitList(os.Getenv("PATH"))[0]
	bin := tools.Bin(t)
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			w := tools.NewWorldIn(t, env.WorkDir, bin, own)
			env.Vars = append(env.Vars, w.Env...)
			env.Setenv("BIN", bin)
			env.Setenv("SECRET", "ghp_"+strings.Repeat("x7Kq", 3)+"R2mZ9pLw4VtB8nYc3HdF6sJa")
			env.Cd = w.Dir
			env.Values["names"] = env.Vars
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"agent": agent, "owners": owners, "status": status, "snapshot": snapshot},
	})
}

// agent ID start | prompt TEXT | write FILE TEXT | edit FILE OLD NEW | sh COMMAND | say TEXT | end
// acts as Claude Code, and prints the hooks' replies. Texts take \n.
func agent(ts *testscript.TestScript, _ bool, args []string) {
	var env []string
	for _, pair := range ts.Value("names").([]string) {
		name, _, _ := strings.Cut(pair, "=")
		env = append(env, name+"="+ts.Getenv(name))
	}
	_, _ = fmt.Fprint(ts.Stdout(), act(fakeclaude.New(args[0], ts.MkAbs("."), env, ts.Fatalf), args[1:]))
}

func act(s *fakeclaude.Session, args []string) string {
	text := func(i int) string { return strings.ReplaceAll(args[i], `\n`, "\n") }
	switch args[0] {
	case "start":
		return s.Fire("SessionStart", fakeclaude.Fields{"source": "startup"}) + s.Prompt("Add the feature.")
	case "prompt":
		return s.Prompt(text(1))
	case "write":
		return s.Write(args[1], text(2)).Reply
	case "edit":
		return s.Edit(args[1], text(2), text(3)).Reply
	case "sh":
		return s.Sh(args[1]).Reply
	case "say":
		s.Say(text(1))
		return ""
	case "end":
		return s.Fire("SessionEnd", fakeclaude.Fields{"reason": "other"})
	}
	s.Fatalf("unknown step %q", args[0])
	return ""
}

// standIn is an agent for trace run: stand-in [--settings FILE] ID STATUS COMMAND.
// It writes a file, runs the command as a shell call, and exits with the status.
func standIn() {
	args, extra := os.Args[1:], []string{}
	if args[0] == "--settings" {
		args, extra = args[2:], args[1:2]
	}
	dir, _ := os.Getwd()
	s := fakeclaude.New(args[0], dir, os.Environ(), log.Fatalf)
	s.Settings = append(s.Settings, extra...)
	fmt.Println(act(s, []string{"start"}))
	s.Write("made.txt", "one\ntwo\n")
	s.Sh(args[2])
	s.Say("Done.")
	code, _ := strconv.Atoi(args[1])
	os.Exit(code)
}

// owners FILE LETTERS checks each line's owner: A for AI, H for human, u for unknown.
func owners(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("trace", "blame", "--json", "--", args[0]))
	var blame struct {
		Ranges []struct {
			Start, End int
			Owner      string
		}
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &blame))
	got := ""
	for _, r := range blame.Ranges {
		got += strings.Repeat(map[string]string{"ai": "A", "human": "H", "unknown": "u"}[r.Owner], r.End-r.Start+1)
	}
	if got != args[1] {
		ts.Fatalf("the owners of %s are %s, want %s", args[0], got, args[1])
	}
}

// status N PROGRAM ARGS... runs a program that must exit with N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("%s, want %s", got, args[0])
	}
}

// snapshot FILE writes the name, mode and bytes of all in the checkout, for cmp.
func snapshot(ts *testscript.TestScript, _ bool, args []string) {
	var out strings.Builder
	root := ts.MkAbs(".")
	ts.Check(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		content, _ := os.ReadFile(path)
		target, _ := os.Readlink(path)
		if err == nil && path != filepath.Join(root, ".git", "index") {
			fmt.Fprintf(&out, "%s %s %s %q\n", strings.TrimPrefix(path, root), info.Mode(), target, content)
		}
		return err
	}))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(out.String()), 0o644))
}
