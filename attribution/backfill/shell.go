package backfill

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

// shellChanges finds the here-documents that a command wrote to files, and the
// files that it renamed. It follows only steps that surely ran if the command succeeded.
func shellChanges(command, dir string) []change {
	const longest = 128 << 10 // The parser recurses.
	mayChange := strings.Contains(command, "<<") || strings.Contains(command, "mv ")
	if !mayChange || len(command) > longest {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}
	s := script{dir: dir}
	for _, statement := range file.Stmts {
		s.step(statement)
	}
	return s.changes
}

type script struct {
	// dir is "" once it is not known.
	dir     string
	changes []change
}

func (s *script) step(statement *syntax.Stmt) {
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		if command.Op == syntax.AndStmt {
			s.step(command.X)
			s.step(command.Y)
		}
	case *syntax.CallExpr:
		var words []string
		for _, word := range command.Args {
			words = append(words, literal(word))
		}
		s.simple(words, statement.Redirs)
	}
}

func (s *script) simple(words []string, redirects []*syntax.Redirect) {
	if len(words) > 1 && words[0] == "git" {
		words = words[1:]
	}
	switch {
	case len(words) == 0:
	case words[0] == "cd" || words[0] == "pushd":
		s.dir = native.Abs(s.dir, strings.Join(words[1:], " "))
	case words[0] == "mv" && len(words) == 3:
		s.changes = append(s.changes, change{FileEdit: agent.FileEdit{Path: native.Abs(s.dir, words[1]), MoveTo: native.Abs(s.dir, words[2])}})
	case slices.Equal(words, []string{"cat"}):
		for _, redirect := range redirects {
			toOutput := redirect.N == nil || redirect.N.Value == "1"
			if toOutput && (redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut) {
				s.write(literal(redirect.Word), redirect.Op == syntax.AppOut, redirects)
			}
		}
	case words[0] == "tee" && len(words) > 1:
		s.write(words[len(words)-1], words[1] == "-a", redirects)
	}
}

func (s *script) write(path string, appends bool, redirects []*syntax.Redirect) {
	for _, redirect := range redirects {
		if redirect.Hdoc == nil || !isPlain(redirect.Hdoc) {
			continue
		}
		// A line that the shell would unescape matches nothing later, which only costs that line.
		text := redirect.Hdoc.Lit()
		edit := agent.FileEdit{Path: native.Abs(s.dir, path), Content: &text}
		s.changes = append(s.changes, change{FileEdit: edit, Append: appends})
	}
}

// literal gives a word without its quotes, or "" if it depends on the environment.
func literal(word *syntax.Word) string {
	if !isPlain(word) || strings.HasPrefix(word.Lit(), "~") || word.Lit() == "-" {
		return ""
	}
	text, _ := expand.Literal(&expand.Config{}, word)
	return text
}

func isPlain(word *syntax.Word) bool {
	for node := range syntax.Preorder(word) {
		switch node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ArithmExp, *syntax.ProcSubst:
			return false
		}
	}
	return true
}
