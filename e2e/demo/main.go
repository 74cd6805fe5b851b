// Command demo imports an old session, replays two recorded Claude Code sessions through the installed
// hooks in a scratch repository, and shows what Trace makes of them. Run it with make demo.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/trace/trace/e2e/internal/tools"
)

const shownFile = "courier/send.py"

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run() error {
	if os.Getenv(tools.BinVariable) == "" {
		return fmt.Errorf("%s names no folder of tools: run make demo", tools.BinVariable)
	}
	bin, err := tools.Dir()
	if err != nil {
		return err
	}
	base, err := os.MkdirTemp("", "trace-demo-")
	if err != nil {
		return err
	}
	return demo(os.Stdout, base, bin, newSecret())
}

// demo plays the story in the empty folder base, and leaves it there to look at.
func demo(out io.Writer, base, bin, secret string) error {
	s := story{player: newPlayer(newScratch(base, bin), secret), out: out, today: time.Now()}
	fmt.Fprint(out, "\nReplaying seven weeks of a small project:\n\n")
	s.play()
	blame := s.run("trace", "blame", shownFile)
	report := filepath.Join(s.base, "report.html")
	s.run("trace", "report", "--key", s.publicKey(), "--out", report, "--all-turns", "before-trace..HEAD")
	if s.err != nil {
		return s.err
	}
	sets := filepath.Join(s.project, ".git", "chainloop-trace", "local-sessions")
	stored, err := os.ReadDir(sets)
	if err != nil || len(stored) == 0 {
		return errors.Join(errors.New("the push stored no evidence"), err)
	}
	fmt.Fprintf(out, "\n$ trace blame %s\n%s\nSigned evidence, without the key that was pasted into the last prompt:\n", shownFile, blame)
	for _, set := range stored {
		fmt.Fprintf(out, "  %s\n", filepath.Join(sets, set.Name()))
	}
	fmt.Fprintf(out, "\nA report to open in a browser:\n  %s\n", report)
	fmt.Fprintf(out, "\nTo look around:\n  cd %s && %s why %s:6\n", s.project, filepath.Join(bin, "trace"), shownFile)
	return nil
}
