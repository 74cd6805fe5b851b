package console_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/cli/internal/console"
)

func TestHarmless(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "é\t文\n\\x1b[2J\\x0d\\x9b\\u202e\uFFFD", console.Harmless("é\t文\n\x1b[2J\r\u009b\u202e\xff"))
}

func TestExitStatusAndStreams(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		arg            string
		err            error
		status         int
		stdout, stderr string
	}{
		{arg: "--help", stdout: "Do it.\n\nUsage:\n  tool do FILE\n\nExample:\n  tool do a\n"},
		{arg: "--nope", status: 2, stderr: "tool do: unknown flag: --nope (see tool do --help)\n"},
		{arg: "a"},
		{arg: "a", err: errors.New("no \x1b"), status: 1, stderr: "tool do: no \\x1b\n"},
		{arg: "a", err: console.NoArguments([]string{"a"}), status: 2, stderr: "tool do: unexpected argument \"a\" (see tool do --help)\n"},
		{arg: "a", err: console.Exit(9), status: 9},
	} {
		command := console.Command{Name: "do", Summary: "Do it", Usage: "FILE", Example: "tool do a", Define: func(*pflag.FlagSet) console.Action {
			return func(context.Context, console.Console, []string) error { return c.err }
		}}
		var stdout, stderr strings.Builder
		assert.Equal(t, c.status, command.Run(t.Context(), console.Console{Stdout: &stdout, Stderr: &stderr}, "tool", []string{c.arg}))
		assert.Equal(t, c.stdout, stdout.String())
		assert.Equal(t, c.stderr, stderr.String())
	}
}
