// Package command is the command line of lessons, for any program that hosts it.
// The host supplies what needs heavy code: redaction, and recorded sessions.
package command

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/trace/trace/lessons/internal/text"
	"github.com/trace/trace/lessons/mine"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
)

// Host is the program that runs the commands, and its surroundings.
type Host struct {
	// Name is what the user typed to get here, such as "trace lessons".
	Name string
	// Self starts the same commands again, for the scan at a session's startup. With nil there is none.
	Self []string

	Dir            string // absolute
	Env            tracecore.Env
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Redact is required by scan, which stores nothing without it.
	Redact mine.Redactor
	// Sessions lists what scan reads when it is given no path. With nil, it reads Claude Code's transcripts.
	Sessions func() ([]Session, error)
	// Rewrites lists a person's changes to agents' lines after a revision, or
	// all of them for "", and returns the revision that it reached. It may be nil.
	Rewrites func(since string) (rewrites []mine.Rewrite, revision string, err error)
}

// Session is a recorded session of any agent.
type Session struct {
	ID  string
	Dir string // the project's folder
	// Revision changes whenever the session does. With "", it is read by every scan.
	Revision string
	Read     func(emit func(agent.Entry) error) error
}

// run is one invocation.
type run struct {
	Host
	ctx   context.Context
	now   time.Time
	flags *pflag.FlagSet
	args  []string
	spec  spec
	// answers reads what a person types.
	answers *bufio.Scanner
}

// spec describes one command.
type spec struct {
	name, operands, summary, example string
	// more is further help.
	more string
	do   func(*run) error
}

func specs() []spec {
	return []spec{
		{"add", "[SENTENCE]", "Store one lesson", `add "use pnpm, not npm"`, addHelp, (*run).add},
		{"import", "[FILE]", "Store a list of lessons, or those of a manifest", "import lesson-manifest.json", "", (*run).importAll},
		{"list", "", "List the active lessons, and whether each helps", "list --status candidate", "", (*run).list},
		{"show", "ID", "Print one lesson's file", "show stash-keeps-new-files-3fa1", "", (*run).show},
		{"test", "[COMMAND]", "Show what a command or a path would trigger", "test 'git push --force'", "", (*run).test},
		{"scan", "[aggregate | PATH... | -]", "Find candidates in sessions", "scan --dry-run", scanHelp, (*run).scan},
		{"review", "", "Keep, edit or drop the candidates", "review --batch 10", reviewHelp, (*run).review},
		{"promote", "[ID...]", "Make candidates active", "promote --team stash-keeps-new-files-3fa1", "", (*run).promote},
		{"edit", "[ID]", "Change a lesson's content", `edit stash-keeps-new-files-3fa1 --patch '{"priority": 8}'`, "", (*run).edit},
		{"disable", "ID...", "Switch lessons off for now", "disable stash-keeps-new-files-3fa1", "", (*run).disable},
		{"archive", "ID...", "Retire lessons, keeping their files", "archive stash-keeps-new-files-3fa1 --reason 'fixed upstream'", "", (*run).archive},
		{"restore", "ID...", "Make archived or disabled lessons active again", "restore stash-keeps-new-files-3fa1", "", (*run).restore},
		{"purge", "", "Archive weak candidates", "purge --below-conf 0.5 --dry-run", "", (*run).purge},
		{"build", "", "Write the manifest, after a personal file was edited by hand", "build", "", (*run).build},
		{"doctor", "", "Audit the active lessons", "doctor --json", "", (*run).doctor},
		{"preflight", "", "Audit them, and check that the manifest is current", "preflight", "", (*run).doctor},
		{"hook", "[EVENT]", "Answer one hook payload from standard input", "hook < payload.json", hookHelp, (*run).hook},
	}
}

// usageError is a wrong use of the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// exitCode ends a command that has already said all there is to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprint("exit status ", int(c)) }

// Run runs the command that args names, and returns its exit status.
func Run(ctx context.Context, host Host, args []string) int {
	r := &run{Host: host, ctx: ctx, now: time.Now().UTC()}
	err := r.dispatch(args)
	var code exitCode
	switch {
	case err == nil || errors.Is(err, pflag.ErrHelp):
		return 0
	case errors.As(err, &code):
		return int(code)
	case errors.As(err, &usageError{}):
		r.notef("%s: %v\nSee `%s --help`.", r.Name, err, strings.TrimSpace(r.Name+" "+r.spec.name))
		return 2
	}
	r.notef("%s: %v", r.Name, err)
	return 1
}

func (r *run) dispatch(args []string) error {
	if len(args) == 0 {
		r.notef("%s", r.overview())
		return exitCode(2)
	}
	name := args[0]
	switch {
	case name == "help" && len(args) > 1:
		return r.dispatch([]string{args[1], "--help"})
	case name == "help" || name == "--help" || name == "-h":
		r.printf("%s", r.overview())
		return nil
	case name == "--version":
		r.printf("%s %s", r.Name, tracecore.Version())
		return nil
	case name == "onboard":
		name = "import"
	}
	all := specs()
	at := slices.IndexFunc(all, func(s spec) bool { return s.name == name })
	if at < 0 {
		return usagef("there is no command %q", name)
	}
	r.spec = all[at]
	r.args = args[1:]
	r.flags = pflag.NewFlagSet(name, pflag.ContinueOnError)
	r.flags.SetOutput(io.Discard)
	return r.spec.do(r)
}

func (r *run) overview() string {
	out := "Keep coding agents from repeating their mistakes.\n\nUsage: " + r.Name + " COMMAND [FLAGS]\n\n"
	for _, s := range specs() {
		out += fmt.Sprintf("  %-10s %s\n", s.name, s.summary)
	}
	return out + "\nExample:\n  " + r.Name + " scan && " + r.Name + " review\n\nEach command has --help. A slug works wherever an ID does."
}

// parse reads the flags that a command has declared, and leaves its operands in r.args.
func (r *run) parse(maxOperands int) error {
	err := r.flags.Parse(r.args)
	r.args = r.flags.Args()
	switch {
	case errors.Is(err, pflag.ErrHelp):
		usage := strings.TrimSpace("Usage: " + r.Name + " " + r.spec.name + " [FLAGS] " + r.spec.operands)
		parts := []string{r.spec.summary + ".", usage, strings.TrimRight(r.flags.FlagUsages(), "\n"), r.spec.more, "Example:\n  " + r.Name + " " + r.spec.example}
		r.printf("%s", strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n"))
		return err
	case err != nil:
		return usageError{err}
	case len(r.args) > maxOperands:
		return usagef("unexpected argument %q", r.args[maxOperands])
	}
	if r.toTeam() && r.checkout().Root == "" {
		return errors.New("team lessons live in a repository: run this inside one")
	}
	return nil
}

// printf and notef write a line of data and of message. Lessons may hold terminal escapes.
func (r *run) printf(format string, args ...any) {
	fmt.Fprintln(r.Stdout, text.Printable(fmt.Sprintf(format, args...)))
}

func (r *run) notef(format string, args ...any) {
	fmt.Fprintln(r.Stderr, text.Printable(fmt.Sprintf(format, args...)))
}

func (r *run) printJSON(v any) error {
	data, err := agent.Marshal(v)
	if err == nil {
		_, err = fmt.Fprintf(r.Stdout, "%s\n", data)
	}
	return err
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
