package backfill

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/trace/trace/attribution/backfill/internal/python"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

// shellChanges finds the text that a command wrote to files, and the files that it renamed.
// It leaves out sed and the like: their success does not show that the old text was still there.
func shellChanges(command, dir string, failed bool) []change {
	const longest = 128 << 10 // The parser recurses.
	mayChange := slices.ContainsFunc([]string{">", "<<", "mv ", "python"}, func(sign string) bool { return strings.Contains(command, sign) })
	if !mayChange || len(command) > longest {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}
	s := script{dir: dir, failed: failed}
	s.steps(file.Stmts)
	return s.changes
}

// script follows the steps of a command that surely ran.
type script struct {
	// dir is "" once it is not known.
	dir string
	// failed is set if the command ended with an error, as it often does in a test after its edits.
	failed bool
	// strict is set once any step's failure may have ended the command.
	strict  bool
	changes []change
}

func (s *script) steps(statements []*syntax.Stmt) (passed bool) {
	for _, statement := range statements {
		passed = s.step(statement)
		if s.strict && !passed {
			break
		}
	}
	return passed
}

// step reports whether a statement can be taken to have succeeded.
func (s *script) step(statement *syntax.Stmt) (passed bool) {
	switch command := statement.Cmd.(type) {
	case *syntax.BinaryCmd:
		switch command.Op {
		case syntax.AndStmt:
			return s.step(command.X) && s.step(command.Y)
		case syntax.OrStmt:
			s.strict = true // The other side is mostly an exit.
			return s.step(command.X)
		}
	case *syntax.Subshell:
		defer func(dir string) { s.dir = dir }(s.dir)
		return s.steps(command.Stmts)
	case *syntax.CallExpr:
		return s.simple(command.Args, statement.Redirs) || !s.failed
	}
	return !s.failed
}

// simple reports whether it knows the command, which then hardly fails.
func (s *script) simple(args []*syntax.Word, redirects []*syntax.Redirect) (known bool) {
	var words []string
	for _, word := range args {
		words = append(words, literal(word))
	}
	if len(words) > 1 && words[0] == "git" && words[1] == "mv" {
		words = words[1:]
	}
	if len(words) == 0 {
		return true
	}
	input := hereDocument(redirects)
	switch name, operands := path.Base(words[0]), words[1:]; {
	case name == "mkdir":
	case name == "set":
		s.strict = true
	case name == "cd" || name == "pushd":
		s.dir = s.path(strings.Join(operands, " "))
	case name == "popd":
		s.dir = ""
	case name == "mv" && len(operands) == 2:
		s.add(change{FileEdit: agent.FileEdit{Path: s.path(operands[0]), MoveTo: s.path(operands[1])}})
	case name == "cat" && len(operands) == 0:
		s.print(input, redirects)
	case name == "tee" && len(operands) > 0:
		s.write(operands[len(operands)-1], operands[0] == "-a", input)
	case name == "echo" || name == "printf":
		if !slices.ContainsFunc(args, varies) {
			s.print(printed(name, operands), redirects)
		}
	case strings.TrimRight(name, "0123456789.") == "python":
		s.python(operands, input)
		return false
	default:
		return false
	}
	return true
}

// printed gives the output of echo or printf, or "" unless all shells agree on it.
func printed(name string, operands []string) string {
	if len(operands) == 0 || strings.HasPrefix(operands[0], "-") {
		return ""
	}
	if name == "echo" {
		text := strings.Join(operands, " ")
		if strings.Contains(text, `\`) {
			return ""
		}
		return text + "\n"
	}
	text := ""
	// The format repeats while operands are left.
	for rest := operands[1:]; ; {
		part, used, err := expand.Format(&expand.Config{}, operands[0], append([]string{}, rest...))
		if err != nil {
			return ""
		}
		text += part
		rest = rest[used:]
		if used == 0 || len(rest) == 0 {
			return text
		}
	}
}

func (s *script) python(operands []string, input string) {
	source := input
	switch {
	case len(operands) > 1 && operands[0] == "-c":
		source = operands[1]
	case len(operands) > 0 && operands[0] != "-":
		return
	}
	for _, edit := range python.Edits(source) {
		edit.Path = s.path(edit.Path)
		s.add(change{FileEdit: edit.FileEdit, Append: edit.Append})
	}
}

func (s *script) print(text string, redirects []*syntax.Redirect) {
	for _, redirect := range redirects {
		toOutput := redirect.N == nil || redirect.N.Value == "1"
		if toOutput && (redirect.Op == syntax.RdrOut || redirect.Op == syntax.AppOut) {
			s.write(literal(redirect.Word), redirect.Op == syntax.AppOut, text)
		}
	}
}

func (s *script) write(name string, appends bool, text string) {
	if text != "" {
		s.add(change{FileEdit: agent.FileEdit{Path: s.path(name), Content: &text}, Append: appends})
	}
}

func (s *script) add(c change) {
	c.Failed = s.failed
	if !strings.HasPrefix(c.Path, "/dev/") {
		s.changes = append(s.changes, c)
	}
}

// path gives "" for a name that only the shell could tell.
func (s *script) path(name string) string {
	if name == "-" || strings.HasPrefix(name, "~") {
		return ""
	}
	return native.Abs(s.dir, name)
}

// hereDocument gives "" for one that depends on the environment.
func hereDocument(redirects []*syntax.Redirect) string {
	for _, redirect := range redirects {
		if redirect.Hdoc == nil || varies(redirect.Hdoc) {
			continue
		}
		if tag := redirect.Word.Lit(); tag == "" || strings.Contains(tag, `\`) {
			return redirect.Hdoc.Lit()
		}
		text, _ := expand.Document(&expand.Config{}, redirect.Hdoc)
		return text
	}
	return ""
}

// literal gives a word without its quotes, or "" if it depends on the environment.
func literal(word *syntax.Word) string {
	if varies(word) {
		return ""
	}
	if strings.HasPrefix(word.Lit(), "~") {
		return word.Lit()
	}
	text, _ := expand.Literal(&expand.Config{}, word)
	return text
}

func varies(word *syntax.Word) bool {
	for node := range syntax.Preorder(word) {
		switch node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ArithmExp, *syntax.ProcSubst:
			return true
		}
	}
	return false
}
