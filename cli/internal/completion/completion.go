// Package completion is `trace completion`: it completes a command line for the shells.
package completion

import (
	"context"
	"embed"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
)

//go:embed trace.*
var scripts embed.FS

var shells = []string{"bash", "zsh", "fish"}

// Command is `trace completion`. The scripts call it back, and it reads all that it offers from the commands' own usage.
func Command(commands func() []console.Command) console.Command {
	return console.Command{
		Name:    "completion",
		Summary: "Print the script that completes commands, flags, sessions and refs in a shell",
		Usage:   "bash|zsh|fish",
		Details: "Load it in your shell's start-up file. In zsh it comes after compinit, and in\nfish the line is: trace completion fish | source",
		Example: `eval "$(trace completion bash)"`,
		Define: func(flags *pflag.FlagSet) console.Action {
			candidates := flags.Bool("candidates", false, "print what may complete the last of the words after --, as the scripts need")
			return func(ctx context.Context, c console.Console, args []string) error {
				if *candidates && len(args) > 0 {
					complete(ctx, c, commands(), args)
					return nil
				}
				if len(args) != 1 || !slices.Contains(shells, args[0]) {
					return console.Usagef("name a shell: %s", strings.Join(shells, ", "))
				}
				script, err := scripts.ReadFile("trace." + args[0])
				if err != nil {
					return err
				}
				c.Print("%s", strings.ReplaceAll(string(script), "\r", ""))
				return nil
			}
		},
	}
}

// offer is what may stand at one place of a command line.
type offer struct {
	words                 []string
	sessions, refs, files bool
}

// complete prints "files" or "words", and then one candidate a line.
func complete(ctx context.Context, c console.Console, commands []console.Command, typed []string) {
	current := typed[len(typed)-1]
	o := offerFor(commands, typed[:len(typed)-1], current)
	if o.sessions || o.refs {
		o.words = append(o.words, fromRepository(ctx, c, o, current)...)
	}
	if o.files {
		c.Print("files")
	} else {
		c.Print("words")
	}
	for _, word := range o.words {
		if strings.HasPrefix(word, current) {
			c.Print("%s", word)
		}
	}
}

func offerFor(commands []console.Command, before []string, current string) offer {
	if len(before) == 0 || slices.Equal(before, []string{"help"}) {
		names := []string{"help"}
		for _, command := range commands {
			names = append(names, command.Name)
		}
		return offer{words: names}
	}
	at := slices.IndexFunc(commands, func(command console.Command) bool { return command.Name == before[0] })
	if at < 0 || slices.Contains(before, "--") {
		return offer{files: true}
	}
	usage := commands[at].Usage
	if commands[at].Define == nil {
		// It has commands of its own, which its usage lists.
		if len(before) == 1 {
			return offer{words: choices(usage)}
		}
		return offer{files: true}
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	commands[at].Define(flags)
	if strings.HasPrefix(current, "-") {
		names := []string{"--help"}
		flags.VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		return offer{words: names}
	}
	previous := before[len(before)-1]
	if flag := flags.Lookup(strings.TrimPrefix(previous, "--")); len(before) > 1 && flag != nil && flag.NoOptDefVal == "" {
		_, rest, _ := strings.Cut(usage, previous+" ")
		values := choices(rest)
		return offer{words: values, files: len(values) == 0}
	}
	o := offer{words: choices(usage), sessions: strings.Contains(usage, "SESSION")}
	if before[0] == "show" {
		o.words = append(o.words, "last")
	}
	o.refs = before[0] == "show" || strings.Contains(usage, "RANGE") || strings.Contains(usage, "REV")
	o.files = strings.HasSuffix(strings.TrimSuffix(usage, ":LINE"), "FILE") || before[0] == "run"
	return o
}

// choices reads the start of a usage such as "html|markdown] [--out FILE]".
func choices(usage string) []string {
	first, _, _ := strings.Cut(usage, " ")
	if !strings.Contains(first, "|") || strings.HasPrefix(first, "[") {
		return nil
	}
	return strings.Split(strings.TrimRight(first, "]"), "|")
}

// fromRepository says nothing of a failure, which would garble the line that is being typed.
func fromRepository(ctx context.Context, c console.Console, o offer, current string) []string {
	w, err := c.WorkspaceOrFolder(ctx)
	if err != nil {
		return nil
	}
	var words []string
	if o.sessions {
		source := project.Open(w, project.Options{Now: c.Now})
		defer source.Close()
		words = source.SessionIDs(ctx)
	}
	if o.refs && w.InGit() {
		start := ""
		if dots := strings.LastIndex(current, ".."); dots >= 0 {
			start = current[:dots+len("..")]
		}
		refs, _ := w.Git().Line(ctx, "for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags", "refs/remotes")
		for ref := range strings.FieldsSeq("HEAD " + refs) {
			words = append(words, start+ref)
		}
	}
	return words
}
