// Command trace-assemble turns a redacted session stream into an evidence set.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/pflag"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/tracecore"
)

const usage = `Usage: trace-assemble --out DIR

Reads a redacted session stream from standard input, and writes
DIR/statement.json and DIR/materials/. An earlier set in DIR is replaced.

Example:
  trace-hook session ID | trace-attrib | trace-redact | trace-assemble --out set

With CHAINLOOP_TRACE_NO_REDACT=1 it accepts a stream that was not redacted.
Such a set is marked, and is never shared or uploaded.

Options:
`

func main() {
	os.Exit(run(os.Args[1:], os.Environ(), os.Stdin, os.Stdout, os.Stderr))
}

func run(args []string, env tracecore.Env, stdin io.Reader, stdout, stderr io.Writer) int {
	flags := pflag.NewFlagSet("trace-assemble", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	out := flags.StringP("out", "o", "", "write the set into `DIR`")
	help := flags.BoolP("help", "h", false, "print this help")
	version := flags.Bool("version", false, "print the version")
	err := flags.Parse(args)
	switch {
	case err != nil:
	case *help:
		fmt.Fprint(stdout, usage, flags.FlagUsages())
		return 0
	case *version:
		fmt.Fprintln(stdout, "trace-assemble", tracecore.Version())
		return 0
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q: the stream comes from standard input", flags.Arg(0))
	case *out == "":
		err = errors.New("--out DIR is required")
	}
	if err != nil {
		fmt.Fprintf(stderr, "trace-assemble: %v\nSee trace-assemble --help.\n", err)
		return 2
	}
	if err := evidence.Assemble(context.Background(), stdin, *out, evidence.Options{UnsafeAllowUnredacted: evidence.RedactionOff(env)}); err != nil {
		fmt.Fprintln(stderr, "trace-assemble:", err)
		return 1
	}
	return 0
}
