package view

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/evidence/session"
)

type showOptions struct {
	full, asJSON, outline bool
	turn                  int
}

// Show is `trace show`.
func Show() console.Command {
	return console.Command{
		Name:    "show",
		Summary: "Print a session's conversation, redacted",
		Usage:   "[--outline | --turn N] [--full | --json] SESSION",
		Details: "SESSION is an id from trace sessions or trace blame, the start of one, the word\nlast, or a commit, which stands for the sessions that changed its lines.",
		Example: "trace show --outline last",
		Define: func(flags *pflag.FlagSet) console.Action {
			var o showOptions
			flags.BoolVar(&o.outline, "outline", false, "show only a few lines for each turn")
			flags.IntVar(&o.turn, "turn", 0, "show only turn `N` of the outline")
			flags.BoolVar(&o.full, "full", false, "show whole tool calls and results, the reasoning and the added context")
			flags.BoolVar(&o.asJSON, "json", false, "print the whole session as JSON")
			return func(ctx context.Context, c console.Console, args []string) error {
				if len(args) != 1 {
					return console.Usagef("give one session, from the list that trace sessions prints")
				}
				if flags.Changed("turn") && (o.turn < 1 || o.outline) {
					return console.Usagef("--turn counts from 1, and does not go with --outline")
				}
				return show(ctx, c, strings.TrimSpace(args[0]), o)
			}
		},
	}
}

func show(ctx context.Context, c console.Console, name string, o showOptions) error {
	w, err := c.WorkspaceOrFolder(ctx)
	if err != nil {
		return err
	}
	source := projectOf(c, w)
	defer Close(c, source)
	ids, err := source.SessionsNamed(ctx, name)
	if err != nil {
		return err
	}
	if len(ids) > 1 && o.turn > 0 {
		return fmt.Errorf("the commit has several sessions, so --turn needs one of them: %s", strings.Join(ids, " "))
	}
	p := newPage(c)
	for i, id := range ids {
		progress := NewProgress(c, "Reading the session")
		whole, err := source.Session(ctx, id)
		progress.Done()
		if err != nil {
			return err
		}
		SayWarnings(c, source)
		if o.turn > 0 {
			turns := whole.Turns()
			if o.turn > len(turns) {
				return fmt.Errorf("there is no turn %d: the session has %s, which --outline lists", o.turn, console.Count(len(turns), "turn"))
			}
			whole = onlyTurn(whole, turns[o.turn-1])
		}
		switch {
		case o.asJSON && o.outline:
			err = printJSON(c, map[string]any{"session": whole.Session, "turns": project.Outline(whole)})
		case o.asJSON:
			err = printJSON(c, sessionWithLessons{whole, whole.Notes})
		default:
			if i > 0 {
				p.put(plain, "\n")
			}
			p.session(whole, o)
		}
		if err != nil {
			return err
		}
	}
	if o.asJSON {
		return nil
	}
	return p.show(ctx, c)
}

type sessionWithLessons struct {
	*session.Session
	Lessons []collect.Note `json:"lessons,omitempty"`
}

func onlyTurn(whole *session.Session, turn session.Turn) *session.Session {
	part := *whole
	part.Messages = nil
	part.Notes = nil
	notes := whole.NotesByMessage()
	for _, at := range turn.Messages {
		part.Messages = append(part.Messages, whole.Messages[at])
		part.Notes = append(part.Notes, notes[at]...)
	}
	return &part
}

func (p *page) session(whole *session.Session, o showOptions) {
	limit := 12
	if o.full {
		limit = 0
	}
	p.summary(whole)
	if o.turn > 0 {
		p.conversation(whole, limit)
		return
	}
	turns := project.Outline(whole)
	if o.outline || len(turns) > 1 {
		p.outline(turns)
	}
	if !o.outline {
		p.specs(whole, limit)
		p.conversation(whole, limit)
	}
}

func (p *page) outline(turns []project.Turn) {
	const width = 100
	brief := func(text string) string { return shorten(oneLine(strings.Join(strings.Fields(text), " ")), width) }
	p.heading(plain, "Outline", "--turn N shows one turn")
	for _, turn := range turns {
		p.put(bold, fmt.Sprintf("%3d ", turn.Number))
		p.line(cyan, "%s", brief(turn.Prompt))
		work := strings.TrimSpace(moment(turn.Time) + "  " + console.Count(turn.Calls, "call"))
		if len(turn.Files) > 0 {
			work += ", wrote " + strings.Join(turn.Files, ", ")
		}
		p.line(dim, "%s%s", margin, brief(work))
		p.line(plain, "%s%s", margin, brief(cmp.Or(turn.Reply, turn.Note)))
	}
}

// Conversation returns what trace show prints of a session, and the line, from 0, at which a call stands.
func Conversation(whole *session.Session, call string) (text string, line int) {
	var p page
	p.session(whole, showOptions{})
	text = p.text.String()
	if before, _, found := strings.Cut(text, "  "+call+"\n"); found && call != "" {
		line = strings.Count(before, "\n")
	}
	return text, line
}
