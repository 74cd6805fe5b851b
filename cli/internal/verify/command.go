// Package verify holds the commands of the gate.
package verify

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/view"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team"
	"github.com/trace/trace/tracecore/files"
)

const maxKeyFile = 16 << 20

// Command is `trace verify`.
func Command() console.Command {
	return console.Command{
		Name:    "verify",
		Summary: "Check, offline, that each commit of a range has a valid signed record",
		Usage:   "[--key PUBLIC_KEY_FILE]... [--warn] [--json | --format FORMAT] BASE..TIP",
		Details: "The policy (" + team.PolicyFile + ") and, without a key flag, the signers\n(" + team.SignersFile + ") are read from BASE. It exits with 1 if a commit fails.",
		Example: "trace sync && trace verify origin/main..HEAD",
		Define: func(flags *pflag.FlagSet) console.Action {
			trustedKeys := KeyFlags(flags)
			asJSON := flags.Bool("json", false, "print the verdicts as JSON")
			format := flags.String("format", "text", "print as this `format`: text, json, markdown, github (annotations) or gitlab (code quality)")
			warnOnly := flags.Bool("warn", false, "report every failure, and exit with 0")
			return func(ctx context.Context, c console.Console, args []string) error {
				if len(args) != 1 {
					return console.Usagef("give one range, such as origin/main..HEAD")
				}
				if *asJSON {
					*format = "json"
				}
				if formats[*format] == nil {
					return console.Usagef("--format takes text, json, markdown, github or gitlab, not %q", *format)
				}
				keys, err := trustedKeys(c)
				if err != nil {
					return err
				}
				return run(ctx, c, args[0], keys, *format, *warnOnly)
			}
		},
	}
}

// KeyFlags declares the flags that name trusted keys, and returns the function that reads them.
func KeyFlags(flags *pflag.FlagSet) func(console.Console) ([]sign.Key, error) {
	keyFiles := flags.StringArray("key", nil, "trust the SSH or PEM public keys in this `file`")
	signerFiles := flags.StringArray("allowed-signers", nil, "trust the keys in this allowed-signers `file`")
	return func(c console.Console) ([]sign.Key, error) {
		keys, err := readKeys(c, nil, *keyFiles, sign.ParsePublicKeys)
		if err != nil {
			return nil, err
		}
		return readKeys(c, keys, *signerFiles, sign.ParseAllowedSigners)
	}
}

func readKeys(c console.Console, keys []sign.Key, names []string, parse func([]byte) ([]sign.Key, error)) ([]sign.Key, error) {
	for _, name := range names {
		data, err := files.ReadLimited(c.Path(name), maxKeyFile)
		if err != nil {
			return nil, err
		}
		found, err := parse(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s holds no key that may sign", name)
		}
		keys = append(keys, found...)
	}
	return keys, nil
}

func run(ctx context.Context, c console.Console, revisions string, keys []sign.Key, format string, warnOnly bool) error {
	source, err := view.Open(ctx, c)
	if err != nil {
		return err
	}
	defer view.Close(c, source)
	// As in a pull request, A...B means B's own commits, under the policy of A.
	r, err := source.ParseRange(ctx, []string{strings.Replace(revisions, "...", "..", 1)})
	if err != nil {
		return err
	}
	if len(r.Revs) > 2 {
		return console.Usagef("%q has more than one base or tip: write BASE..TIP", revisions)
	}
	result, err := source.Verify(ctx, r, keys)
	if err != nil && (!warnOnly || ctx.Err() != nil) {
		return err
	}
	if err != nil {
		// A team's first pull request is the one that lists its signers.
		result = team.Result{Base: r.Base(), Tip: r.Tip, Commits: []team.Commit{}, Warnings: []string{"nothing was checked: " + err.Error()}}
		c.Say("warning: %s", result.Warnings[0])
	}
	view.SayWarnings(c, source)
	err = formats[format](c, outcome{Result: result, warnOnly: warnOnly})
	if err == nil && !result.Passed && !warnOnly {
		err = console.Exit(1)
	}
	return err
}
