// Package patch reads the "*** Begin Patch" format, which several agents share.
package patch

import (
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore/agent"
)

// Parse returns the edits that a patch asks for, with relative paths joined to
// dir. It skips what it does not understand: the agent judges a patch, and a
// failed one may still have written its first files.
func Parse(text, dir string) []agent.FileEdit {
	p := parser{dir: dir}
	for line := range strings.Lines(text) {
		p.line(strings.TrimRight(line, "\r\n"))
	}
	p.endFile()
	return p.edits
}

type parser struct {
	dir      string
	edits    []agent.FileEdit
	file     *agent.FileEdit
	old, new strings.Builder
}

func (p *parser) line(line string) {
	if directive, ok := strings.CutPrefix(line, "*** "); ok {
		p.directive(directive)
		return
	}
	switch {
	case p.file == nil:
	case strings.HasPrefix(line, "@@"):
		p.endHunk()
	case strings.HasPrefix(line, "+"):
		p.new.WriteString(line[1:] + "\n")
	case strings.HasPrefix(line, "-"):
		p.old.WriteString(line[1:] + "\n")
	case p.file.Content == nil && (line == "" || line[0] == ' '):
		context := strings.TrimPrefix(line, " ") + "\n"
		p.old.WriteString(context)
		p.new.WriteString(context)
	}
}

func (p *parser) directive(text string) {
	verb, path, _ := strings.Cut(text, ":")
	path = strings.TrimSpace(path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.dir, path)
	}
	path = filepath.Clean(path)
	verb = strings.TrimSpace(verb)
	switch verb {
	case "Add File", "Update File", "Delete File":
		p.endFile()
		p.file = &agent.FileEdit{Path: path, Delete: verb == "Delete File"}
		if verb == "Add File" {
			p.file.Content = new(string)
		}
	case "Move to":
		if p.file != nil {
			p.file.MoveTo = path
		}
	case "End Patch":
		p.endFile()
	}
}

func (p *parser) endHunk() {
	switch {
	case p.file.Content != nil:
		*p.file.Content += p.new.String()
	case p.old.String() != p.new.String():
		p.file.Replacements = append(p.file.Replacements, agent.Replacement{Old: p.old.String(), New: p.new.String()})
	}
	p.old.Reset()
	p.new.Reset()
}

func (p *parser) endFile() {
	if p.file != nil {
		p.endHunk()
		p.edits = append(p.edits, *p.file)
		p.file = nil
	}
}
