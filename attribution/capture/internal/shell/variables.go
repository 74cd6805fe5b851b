package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// constants returns the variables that a command sets once, to a known text, in a statement of their own at its top level.
func (w *walker) constants(file *syntax.File) map[string]string {
	sets := map[string]int{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Assign:
			if n.Name != nil {
				sets[n.Name.Value]++
			}
		case *syntax.WordIter:
			sets[n.Name.Value]++
		case *syntax.CallExpr:
			for _, arg := range n.Args {
				sets[arg.Lit()]++ // It may be the operand of read or unset.
			}
		}
		return true
	})
	sub := w.subshell()
	sub.variables = map[string]string{}
	var visit func(stmt *syntax.Stmt)
	visit = func(stmt *syntax.Stmt) {
		switch c := stmt.Cmd.(type) {
		case *syntax.BinaryCmd:
			if c.Op == syntax.AndStmt {
				visit(c.X)
				visit(c.Y)
			}
		case *syntax.CallExpr:
			if len(c.Args) == 0 {
				sub.assign(c.Assigns, sets)
			}
		case *syntax.DeclClause:
			sub.assign(c.Args, sets)
		}
	}
	for _, stmt := range file.Stmts {
		visit(stmt)
	}
	return sub.variables
}

func (w *walker) assign(assigns []*syntax.Assign, sets map[string]int) {
	for _, a := range assigns {
		if a.Name == nil || a.Value == nil || a.Append || a.Index != nil || sets[a.Name.Value] != 1 {
			continue
		}
		// Without white space or patterns, a value means the same in quotes and outside them.
		if value := w.expand(a.Value); value.known && !strings.ContainsAny(value.text, " \t\n*?[\\") {
			w.variables[a.Name.Value] = value.text
		}
	}
}

// variable returns the value of a plain $name or ${name}, if it is known.
func (w *walker) variable(part syntax.WordPart) (string, bool) {
	p, ok := part.(*syntax.ParamExp)
	if !ok || p.Param == nil {
		return "", false
	}
	plainLength := uint(len("${}") + len(p.Param.Value))
	if !p.Short && p.End().Offset()-p.Pos().Offset() != plainLength {
		return "", false
	}
	value, known := w.variables[p.Param.Value]
	return value, known
}
