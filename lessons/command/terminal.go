package command

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/trace/trace/lessons/internal/text"
	"golang.org/x/term"
)

// onTerminal reports whether a person is there to answer.
func (r *run) onTerminal() bool {
	isTerminal := func(stream any) bool {
		file, ok := stream.(*os.File)
		return ok && term.IsTerminal(int(file.Fd()))
	}
	return isTerminal(r.Stdin) && isTerminal(r.Stdout)
}

// question returns the person's answer, and false once the input has ended.
func (r *run) question(prompt string) (answer string, open bool) {
	if r.answers == nil {
		r.answers = bufio.NewScanner(r.Stdin)
	}
	fmt.Fprint(r.Stderr, text.Printable(prompt), " ")
	open = r.answers.Scan()
	return strings.TrimSpace(r.answers.Text()), open
}
