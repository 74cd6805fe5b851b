// Package search finds words in redacted sessions.
package search

import (
	"strings"

	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/agent"
)

// Kind is the sort of a passage.
type Kind string

// The kinds.
const (
	Prompt  Kind = "prompt"
	Reply   Kind = "reply"
	Command Kind = "command"
	Path    Kind = "path"
)

// kinds go from what says least about a session to what says most.
var kinds = []Kind{Path, Command, Reply, Prompt}

// passage is one text that can be found, on one line.
type passage struct {
	kind Kind
	turn int
	text string
}

// passagesOf leaves out tools' results and the files' text: git grep finds those.
func passagesOf(whole *session.Session) []passage {
	var passages []passage
	seen := map[passage]bool{}
	relative := whole.Relative()
	for i, turn := range whole.Turns() {
		add := func(kind Kind, text string) {
			p := passage{kind: kind, text: strings.Join(strings.Fields(text), " ")}
			if p.text != "" && !seen[p] {
				seen[p] = true
				p.turn = i + 1
				passages = append(passages, p)
			}
		}
		for _, at := range turn.Messages {
			m := whole.Messages[at]
			add(Prompt, m.Prompt())
			if m.Type != agent.Assistant {
				continue
			}
			add(Reply, m.Body.Content.Text())
			for _, block := range m.Body.Content {
				arguments := session.ArgumentsOf(block)
				add(Reply, whole.PlanOf(at, block))
				add(Command, arguments.Command)
				for _, path := range arguments.Paths {
					add(Path, relative(path))
				}
			}
		}
	}
	return passages
}
