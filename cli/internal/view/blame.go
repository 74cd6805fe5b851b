// Package view holds the commands that show what was recorded.
package view

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/tracecore/files"
)

// Blame is `trace blame`.
func Blame() console.Command {
	return console.Command{
		Name:    "blame",
		Summary: "Show who wrote each line of a file",
		Usage:   "[--json] [REV] [--] FILE",
		Example: "trace blame main.go",
		Define: func(flags *pflag.FlagSet) console.Action {
			asJSON := flags.Bool("json", false, "print the ranges as JSON")
			return func(ctx context.Context, c console.Console, args []string) error {
				if len(args) == 0 || len(args) > 2 {
					return console.Usagef("give one file, after an optional revision")
				}
				w, err := c.Workspace(ctx)
				if err != nil {
					return err
				}
				file := args[len(args)-1]
				if !filepath.IsAbs(file) {
					file = filepath.Join(files.Resolve(c.Dir), file)
				}
				path, inside := files.Within(w.Root, file)
				if !inside {
					return fmt.Errorf("%s is outside the repository", file)
				}
				repository := attribution.Open(w)
				defer repository.Close()
				rev := "HEAD"
				if len(args) == 2 {
					rev = args[0]
				}
				blame, err := repository.Blame(ctx, rev, path)
				if err != nil {
					return err
				}
				if *asJSON {
					return json.NewEncoder(c.Stdout).Encode(blame)
				}
				for _, r := range blame.Ranges {
					c.Print("%d-%d %s %s", r.Start, r.End, r.Kind, r.Session)
				}
				return nil
			}
		},
	}
}
