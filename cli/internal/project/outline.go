package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
)

// Turn is one turn of a session in brief.
type Turn struct {
	Number int       `json:"turn"`
	Time   time.Time `json:"time,omitzero"`
	Prompt string    `json:"prompt"`
	Calls  int       `json:"calls"`
	// Files are those that its file tools were asked to write.
	Files []string `json:"files,omitempty"`
	Reply string   `json:"reply,omitempty"`
	// Note says why there is no closing reply.
	Note string `json:"note,omitempty"`
}

// Outline describes each turn of a session.
func Outline(whole *session.Session) []Turn {
	outline := []Turn{}
	relative := whole.Relative()
	for i, turn := range whole.Turns() {
		brief := Turn{Number: i + 1, Note: turn.Missing()}
		if turn.Prompt >= 0 {
			brief.Time = whole.Messages[turn.Prompt].Timestamp
			brief.Prompt = whole.Messages[turn.Prompt].Prompt()
		}
		if turn.Reply >= 0 {
			brief.Reply = whole.Messages[turn.Reply].Body.Content.Text()
		}
		for _, at := range turn.Messages {
			for _, block := range whole.Messages[at].Body.Content {
				if block.Type == agent.ToolUseBlock {
					brief.add(block, relative)
				}
			}
		}
		outline = append(outline, brief)
	}
	return outline
}

func (t *Turn) add(call agent.Block, relative func(string) string) {
	t.Calls++
	if !conversation.WritesFiles(call.Name) {
		return
	}
	for _, path := range session.ArgumentsOf(call).Paths {
		if !slices.Contains(t.Files, relative(path)) {
			t.Files = append(t.Files, relative(path))
		}
	}
}

// SessionIDs returns the ids of all sessions, without reading any.
func (p *Project) SessionIDs(ctx context.Context) []string { return p.sessions.IDs(ctx) }

// SessionsNamed reads what a user typed for a session: the start of an id, the
// word "last" for the one that was active last, or a commit for those that changed its lines.
func (p *Project) SessionsNamed(ctx context.Context, name string) ([]string, error) {
	if name == "last" {
		return p.lastSession(ctx)
	}
	id, err := p.sessions.Resolve(ctx, name)
	if !errors.Is(err, session.ErrUnknown) || !p.Workspace.InGit() {
		return []string{id}, err
	}
	commit, notCommit := p.ParseRange(ctx, []string{name + "^!"})
	if notCommit != nil {
		return nil, err
	}
	var ids []string
	var hearsay string // a source of owners that has no conversation to fetch
	err = p.owners(ctx).Walk(ctx, commit.Revs, func(c attribution.Commit) error {
		ids = c.Record.Sessions()
		for _, inference := range c.Inferred {
			switch {
			case inference.Basis == attribution.Vouched:
				hearsay = "a vouch"
			case inference.Basis == attribution.Imported && p.SessionVersion(ctx, inference.Session) == "":
				hearsay = "git-ai's notes"
			case inference.Session != "" && !slices.Contains(ids, inference.Session):
				ids = append(ids, inference.Session)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 && hearsay != "" {
		return nil, fmt.Errorf("commit %.8[1]s has its owners from %[2]s, with no conversation: trace diff %.8[1]s^! shows them", commit.Tip, hearsay)
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("no recorded session changed a line of commit %.8s (trace sessions lists the sessions)", commit.Tip)
	}
	held := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return p.SessionVersion(ctx, id) == "" })
	if len(held) == 0 {
		return nil, fmt.Errorf("commit %.8s is from session %s, which this clone lacks: trace sync fetches it if its author shares evidence", commit.Tip, ids[0])
	}
	if len(held) < len(ids) {
		p.warn("this clone lacks some sessions of the commit")
	}
	return held, nil
}

func (p *Project) lastSession(ctx context.Context) ([]string, error) {
	all, err := p.Sessions(ctx)
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, errors.New("no session has been recorded here: run trace init, then work with your agent")
	}
	isShared := func(s session.Summary) bool { return s.Source == session.Shared }
	if own := slices.DeleteFunc(slices.Clone(all), isShared); len(own) > 0 {
		all = own
	}
	last := slices.MaxFunc(all, func(a, b session.Summary) int { return a.Session.EndedAt.Compare(b.Session.EndedAt) })
	return []string{last.Session.ID}, nil
}
