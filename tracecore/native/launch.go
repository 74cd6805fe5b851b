package native

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// SplitCommand cuts a user's command after the agent's program, which may
// follow a runner such as npx or env. Where no word has one of the names, the
// first is taken for a wrapper that passes its arguments on.
func SplitCommand(args []string, names ...string) (program, rest []string, err error) {
	if len(args) == 0 {
		return nil, nil, errors.New("no command to run")
	}
	at := max(0, ProgramIndex(args, names...))
	return slices.Clone(args[:at+1]), slices.Clone(args[at+1:]), nil
}

// ProgramIndex returns the place of the first word of a command that has one of the names, or -1.
func ProgramIndex(args []string, names ...string) int {
	return slices.IndexFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(filepath.Base(arg), "@")
		return slices.Contains(names, strings.TrimSuffix(name, filepath.Ext(name)))
	})
}
