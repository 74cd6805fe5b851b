package view

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/tracecore/git"
)

// style holds the parameters of a terminal's colour code.
type style string

const (
	plain   style = ""
	bold    style = "1"
	dim     style = "2"
	red     style = "31"
	green   style = "32"
	yellow  style = "33"
	magenta style = "35"
	cyan    style = "36"
)

// page collects text for a person. Whatever is put on it is made harmless first.
type page struct {
	text   bytes.Buffer
	colour bool
}

func newPage(c console.Console) *page { return &page{colour: c.Colour()} }

func (p *page) put(s style, text string) {
	text = console.Harmless(text)
	if p.colour && s != plain && text != "" {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[m"
	}
	p.text.WriteString(text)
}

func (p *page) line(s style, format string, args ...any) {
	p.put(s, fmt.Sprintf(format, args...))
	p.text.WriteByte('\n')
}

// block puts a text of many lines behind a margin, so that none can pass for a heading.
// It shows at most limit lines, or all for 0.
func (p *page) block(s style, margin, text string, limit int) {
	const widest = 400
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	for i, line := range lines {
		if i == limit && limit > 0 {
			p.line(dim, "%s… %s (--full shows all)", margin, console.Count(len(lines)-limit, "more line"))
			return
		}
		line = strings.TrimSuffix(line, "\r")
		if limit > 0 {
			line = shorten(line, widest)
		}
		p.line(s, "%s", strings.TrimRight(margin+line, " "))
	}
}

// show writes the page, on a terminal through the pager that git would use.
func (p *page) show(ctx context.Context, c console.Console) error {
	if pager := pagerOf(ctx, c); pager != nil {
		pager.Stdin = bytes.NewReader(p.text.Bytes())
		pager.Stdout = c.Stdout
		pager.Stderr = c.Stderr
		// An interrupt is the pager's to handle: if we died of it, the terminal would be left in the pager's mode.
		signal.Ignore(syscall.SIGINT)
		const cannotRun, notFound = 126, 127
		err := pager.Run()
		if exit, ran := errors.AsType[*exec.ExitError](err); err == nil || (ran && exit.ExitCode() != cannotRun && exit.ExitCode() != notFound) {
			return nil
		}
	}
	_, err := p.text.WriteTo(c.Stdout)
	return err
}

func pagerOf(ctx context.Context, c console.Console) *exec.Cmd {
	if !console.IsTerminal(c.Stdout) || c.Env.Get("TERM") == "dumb" {
		return nil
	}
	command, _ := git.Runner{Dir: c.Dir, Env: c.Env}.Line(ctx, "var", "GIT_PAGER")
	if command == "" || command == "cat" {
		return nil
	}
	program := "sh"
	args := []string{"-c", command}
	if !strings.ContainsAny(command, "|&;<>()$`\\\"' \t*?[#~=%/") {
		program = command
		args = nil
	}
	path, err := c.Env.LookPath(program)
	if err != nil {
		return nil
	}
	pager := exec.Command(path, args...)
	pager.Dir = c.Dir
	pager.Env = c.Env.With("LESS="+cmp.Or(c.Env.Get("LESS"), "FRX"), "LV="+cmp.Or(c.Env.Get("LV"), "-c"))
	return pager
}

// printJSON writes one line. It escapes the characters that JSON allows but that would drive a terminal.
func printJSON(c console.Console, value any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	text := line.String()
	if console.Harmless(text) != text {
		line.Reset()
		for _, r := range text {
			if r < 0x7f || console.Harmless(string(r)) == string(r) {
				line.WriteRune(r)
			} else {
				fmt.Fprintf(&line, `\u%04x`, r)
			}
		}
	}
	_, err := line.WriteTo(c.Stdout)
	return err
}
