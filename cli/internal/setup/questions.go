package setup

import (
	"bufio"
	"errors"
	"fmt"
	"strings"

	"github.com/trace/trace/cli/internal/console"
)

var errNothingChanged = errors.New("nothing was changed")

// questions asks the person at the terminal, if there is one.
type questions struct {
	console console.Console
	answers *bufio.Reader
	// answered is set where the person has said yes beforehand.
	answered bool
}

func newQuestions(c console.Console, yes bool) *questions {
	return &questions{console: c, answers: bufio.NewReader(c.Stdin), answered: yes || c.Env.Get("CHAINLOOP_NO_PROMPT") != ""}
}

func (q *questions) possible() bool { return !q.answered && console.IsTerminal(q.console.Stdin) }

func (q *questions) confirms(question string) bool {
	_, _ = fmt.Fprint(q.console.Stderr, question+" [y/N] ")
	answer, _ := q.answers.ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

// list says a heading with its items, or nothing if there are none.
func list(c console.Console, heading string, items []string) {
	if len(items) > 0 {
		c.Say("%s\n  %s", heading, strings.Join(items, "\n  "))
	}
}
