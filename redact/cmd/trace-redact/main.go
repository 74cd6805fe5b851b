// Command trace-redact is a filter that takes secrets out of text, JSON, JSON Lines and session streams.
package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/redact"
)

const usage = `Usage: trace-redact [flags] [FILE]

Copies FILE, or standard input, to standard output with each secret replaced
by [CHAINLOOP_TRACE_REDACTED:rule-id]. The .gitleaks.toml at the root of the
current checkout adds rules.

Examples:
  trace-redact build.log > build.clean.log
  trace-redact --check transcript.jsonl
  trace-hook session ID | trace-attrib | trace-redact | trace-assemble --out DIR

Flags:
`

// Exit statuses.
const (
	exitFailure = 1
	exitUsage   = 2
)

// softMemoryLimit keeps garbage from doubling the memory that long lines take.
const softMemoryLimit = 72 << 20

// version is set by the linker in release archives.
var version string

func main() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(softMemoryLimit)
	}
	dir, _ := os.Getwd() // without it there is no checkout to take rules from
	os.Exit(run(os.Args[1:], dir, os.Stdin, os.Stdout, os.Stderr))
}

// request is a parsed command line.
type request struct {
	options                               redact.Options
	copy                                  redact.CopyOptions
	file                                  string
	report, check, noRules, help, version bool
}

func (r *request) flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("trace-redact", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.SetOutput(io.Discard)
	flags.StringVar((*string)(&r.copy.Format), "format", string(redact.Auto), "read the input as `FORMAT`: auto, text, json, jsonl or stream")
	flags.BoolVar(&r.report, "report", false, "print the findings as JSON Lines, without the secrets, instead of the text")
	flags.BoolVar(&r.check, "check", false, "print no text, and exit 1 if the input holds a secret")
	flags.StringVar(&r.options.RulesFile, "rules", "", "add the rules of this gitleaks `FILE` instead of the checkout's")
	flags.BoolVar(&r.noRules, "no-repo-rules", false, "ignore the checkout's .gitleaks.toml")
	flags.BoolVar(&r.options.UnsafeAllowlists, "unsafe-allowlists", false, "apply the allowlists of the rules file too")
	flags.StringVar(&r.copy.CacheFile, "cache", "", "remember the scanned lines of a stream in `FILE`")
	flags.StringVar(&r.copy.SpoolDir, "spool-dir", "", "spool a stream in `DIR` instead of the temporary folder")
	flags.BoolVarP(&r.help, "help", "h", false, "print this help")
	flags.BoolVar(&r.version, "version", false, "print the version")
	return flags
}

func (r *request) parse(flags *pflag.FlagSet, args []string) error {
	if err := flags.Parse(args); err != nil {
		return err
	}
	if !slices.Contains([]redact.Format{redact.Auto, redact.Text, redact.JSON, redact.JSONLines, redact.Stream}, r.copy.Format) {
		return fmt.Errorf("unknown format %q: use auto, text, json, jsonl or stream", r.copy.Format)
	}
	if flags.NArg() > 1 {
		return errors.New("give one file at a time")
	}
	r.file = flags.Arg(0)
	return nil
}

func run(args []string, dir string, stdin io.Reader, stdout, stderr io.Writer) int {
	var r request
	flags := r.flags()
	if err := r.parse(flags, args); err != nil {
		fmt.Fprintf(stderr, "trace-redact: %v\nRun trace-redact --help for the usage.\n", err)
		return exitUsage
	}
	switch {
	case r.help:
		fmt.Fprint(stdout, usage, flags.FlagUsages())
		return 0
	case r.version:
		fmt.Fprintln(stdout, "trace-redact", release())
		return 0
	case !r.noRules:
		r.options.Repository = checkoutRoot(dir)
	}
	summary, err := r.redact(stdin, stdout)
	if err == nil && r.check && summary.Count > 0 {
		err = fmt.Errorf("secrets found: %d (%s); --report says where", summary.Count, strings.Join(summary.Rules, ", "))
	}
	if err != nil {
		fmt.Fprintln(stderr, "trace-redact:", err)
		return exitFailure
	}
	return 0
}

func (r request) redact(in io.Reader, out io.Writer) (redact.Summary, error) {
	redactor, err := redact.New(r.options)
	if err != nil {
		return redact.Summary{}, err
	}
	if r.file != "" && r.file != "-" {
		f, err := os.Open(r.file)
		if err != nil {
			return redact.Summary{}, err
		}
		defer f.Close()
		in = f
	}
	report := bufio.NewWriter(out)
	if r.report {
		encoder := json.NewEncoder(report)
		r.copy.Report = func(f redact.Finding) { _ = encoder.Encode(f) } // Flush reports the error
	}
	if r.report || r.check {
		out = io.Discard
	}
	summary, err := redactor.Copy(out, in, r.copy)
	return summary, errors.Join(err, report.Flush())
}

// checkoutRoot returns the nearest folder at or above dir that has a .git, or nothing.
func checkoutRoot(dir string) string {
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		dir = real
	}
	for ; filepath.IsAbs(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

func release() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "dev"
}
