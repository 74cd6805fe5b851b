package console

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"
)

// Action runs a command with the arguments that are not flags.
type Action func(ctx context.Context, c Console, args []string) error

// Command is one subcommand.
type Command struct {
	Name    string
	Summary string // one line, for the list of commands
	Usage   string // what follows the name
	Details string // optional paragraphs
	Example string
	// Define declares the flags and returns the action that reads them.
	Define func(flags *pflag.FlagSet) Action
}

// Exit is an error that ends the tool with this status and no further message.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

type usageError struct{ error }

// Usagef returns an error of wrong usage, which exits with 2.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// NoArguments is the usage error for a command that takes only flags, or nil.
func NoArguments(args []string) error {
	if len(args) > 0 {
		return Usagef("unexpected argument %q", args[0])
	}
	return nil
}

// Run parses the arguments, runs the command and returns the exit status.
func (cmd Command) Run(ctx context.Context, c Console, tool string, args []string) int {
	name := tool + " " + cmd.Name
	flags := pflag.NewFlagSet(name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	action := cmd.Define(flags)
	err := flags.Parse(args)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		cmd.printHelp(c, name, flags)
		return 0
	case err != nil:
		err = usageError{err}
	default:
		err = action(ctx, c, flags.Args())
	}
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[Exit](err); ok {
		return int(status)
	}
	if errors.As(err, &usageError{}) {
		c.Say("%s: %v (see %s --help)", name, err, name)
		return 2
	}
	c.Say("%s: %v", name, err)
	return 1
}

func (cmd Command) printHelp(c Console, name string, flags *pflag.FlagSet) {
	c.Print("%s.\n\nUsage:\n  %s %s\n", cmd.Summary, name, cmd.Usage)
	if cmd.Details != "" {
		c.Print("%s\n", cmd.Details)
	}
	if flags.HasAvailableFlags() {
		c.Print("Flags:\n%s", flagUsages(flags))
	}
	c.Print("Example:\n  %s", cmd.Example)
}

// flagUsages lists the flags without the "[=true|false]" that pflag puts after every switch.
func flagUsages(flags *pflag.FlagSet) string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	flags.VisitAll(func(flag *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(flag)
		short := "   "
		if flag.Shorthand != "" {
			short = "-" + flag.Shorthand + ","
		}
		_, _ = fmt.Fprintf(columns, "  %s --%s %s\t%s\n", short, flag.Name, strings.ToUpper(value), usage)
	})
	_ = columns.Flush()
	return text.String()
}
