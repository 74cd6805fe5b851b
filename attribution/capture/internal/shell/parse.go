package shell

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/trace/trace/tracecore/files"
)

// Past these limits a command is opaque.
const (
	maxLength  = 256 << 10
	maxNesting = 500
	maxShells  = 8 // of bash -c and wrappers within each other
)

// Parse returns the steps of a command that starts in dir, in order. Home is
// the meaning of "~". A command that does not parse is one [Opaque] step.
func Parse(command, dir, home string) Script {
	w := walker{script: &Script{}, place: place{dir: dir}, home: home}
	w.source(command, flow{})
	return *w.script
}

// place is the shell's folder. Once lost, dir is the last one that was known.
type place struct {
	dir  string
	lost bool
}

// walker is one shell. A copy of it is a subshell.
type walker struct {
	script *Script
	place
	previous place
	stack    []place
	home     string
	depth    int
	// variables holds those whose value is known.
	variables map[string]string
}

// flow is the text that passes through a pipe or a redirect.
type flow struct {
	author  Author
	text    string
	sources []string
	// whole is set when the text is exactly that of its one source.
	whole bool
}

func (f flow) empty() bool { return f.author == Literal && f.text == "" && len(f.sources) == 0 }

func (f flow) then(next flow) flow {
	if f.empty() {
		return next
	}
	if next.empty() {
		return f
	}
	f.author = max(f.author, next.author)
	f.whole = false
	f.sources = append(slices.Clip(f.sources), next.sources...)
	f.text += next.text
	if len(f.text) > maxLength || len(f.sources) > maxNesting {
		return flow{author: Foreign}
	}
	return f
}

// reworked is the flow after a program has changed it.
func (f flow) reworked() flow { return f.then(flow{author: Program}) }

func (w *walker) add(step Step) {
	if step.Dir == "" {
		step.Dir = w.dir
	}
	w.script.Steps = append(w.script.Steps, step)
}

func (w *walker) subshell() *walker {
	sub := *w
	sub.stack = slices.Clip(sub.stack)
	return &sub
}

func (w *walker) source(command string, in flow) flow {
	if len(command) <= maxLength && nesting(command) <= maxNesting {
		if file, err := syntax.NewParser().Parse(strings.NewReader(command), ""); err == nil {
			if strings.Contains(command, "$") {
				w.variables = w.constants(file)
			}
			return w.statements(file.Stmts, in)
		}
	}
	w.add(Step{Kind: Opaque})
	return flow{author: Program}
}

// nesting bounds the parser's recursion before it starts.
func nesting(command string) (deepest int) {
	depth := 0
	for _, c := range []byte(command) {
		switch c {
		case '(', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', '}':
			depth = max(depth-1, 0)
		}
	}
	return deepest
}

func (w *walker) statements(list []*syntax.Stmt, in flow) (out flow) {
	for _, stmt := range list {
		out = out.then(w.statement(stmt, in))
	}
	return out
}

func (w *walker) statement(stmt *syntax.Stmt, in flow) flow {
	if stmt.Background || stmt.Coprocess || stmt.Disown {
		w.script.Detaches = true
		w = w.subshell()
	}
	for _, redirect := range stmt.Redirs {
		in = w.input(redirect, in)
	}
	opener := w.subshell() // The shell opens the files before the command can change folder.
	out := w.command(stmt.Cmd, in)
	for _, redirect := range stmt.Redirs {
		out = opener.output(redirect, out)
	}
	return out
}

func (w *walker) command(command syntax.Command, in flow) flow {
	switch c := command.(type) {
	case nil:
		return flow{}
	case *syntax.CallExpr:
		inner := w.nested(c, flow{})
		args := make([]word, len(c.Args))
		for i, arg := range c.Args {
			args[i] = w.expand(arg)
		}
		out := w.call(args, in)
		if out.author != Literal && !inner.empty() {
			out = out.then(inner)
		}
		return out
	case *syntax.BinaryCmd:
		if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
			return w.subshell().statement(c.Y, w.subshell().statement(c.X, in))
		}
		first := w.statement(c.X, in)
		return first.then(w.statement(c.Y, in))
	case *syntax.Block:
		return w.statements(c.Stmts, in)
	case *syntax.Subshell:
		return w.subshell().statements(c.Stmts, in)
	case *syntax.TimeClause:
		return w.nested(c, in)
	case *syntax.FuncDecl:
		return flow{} // Calling it is opaque.
	default:
		// Every branch and loop body is taken to run, once.
		if out := w.nested(c, in); !out.empty() {
			return out.then(in).reworked()
		}
		return flow{}
	}
}

// nested walks the statements inside a node, and returns what they print.
func (w *walker) nested(root syntax.Node, in flow) (out flow) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Stmt:
			out = out.then(w.statement(n, in))
		case *syntax.CmdSubst:
			out = out.then(w.subshell().statements(n.Stmts, flow{}))
		case *syntax.ProcSubst:
			out = out.then(w.subshell().statements(n.Stmts, flow{}))
		default:
			return true
		}
		return false
	})
	return out
}

func (w *walker) input(r *syntax.Redirect, in flow) flow {
	inner := w.nested(r, flow{})
	switch r.Op {
	case syntax.RdrIn:
		return w.read([]word{w.expand(r.Word)}, flow{})
	case syntax.WordHdoc:
		if text := w.expand(r.Word); text.known {
			return flow{text: text.text + "\n"}
		}
		return inner.reworked()
	case syntax.Hdoc, syntax.DashHdoc:
		if text, ok := heredoc(r); ok {
			return flow{text: text}
		}
		return inner.reworked()
	}
	return in
}

// output applies one redirect, and returns what is still printed.
func (w *walker) output(r *syntax.Redirect, out flow) flow {
	target := w.expand(r.Word)
	switch r.Op {
	case syntax.RdrOut, syntax.RdrClob, syntax.RdrAll, syntax.AppOut, syntax.AppAll, syntax.RdrInOut:
	case syntax.DplOut:
		if target.known && strings.Trim(target.text, "0123456789-") == "" {
			return out
		}
	default:
		return out
	}
	keep := r.Op == syntax.AppOut || r.Op == syntax.AppAll || r.Op == syntax.RdrInOut
	if r.N != nil && r.N.Value != "1" {
		w.write(target, flow{author: Program}, keep)
		return out
	}
	w.write(target, out, keep)
	return flow{}
}

func (w *walker) write(target word, f flow, keep bool) {
	path, ok := w.path(target)
	switch {
	case strings.HasPrefix(target.text, "/dev/"):
	case !ok:
		w.add(Step{Kind: Opaque, Sources: f.sources})
	case f.whole && !keep:
		w.add(Step{Kind: Copy, Path: path, Sources: f.sources})
	default:
		step := Step{Kind: Write, Path: path, Sources: f.sources, Author: f.author, Keep: keep}
		if f.author == Literal {
			step.Text = f.text
		}
		w.add(step)
	}
}

// read is the text of the files that the words may name, where "-" is the input.
func (w *walker) read(names []word, in flow) (out flow) {
	for _, name := range names {
		path, ok := w.path(name)
		switch {
		case name.known && name.text == "-":
			out = out.then(in)
		case ok:
			out = out.then(flow{author: Program, sources: []string{path}, whole: true})
		default:
			out = out.then(flow{author: Foreign})
		}
	}
	return out
}

func (w *walker) path(name word) (string, bool) {
	text := files.FromGitBash(name.text)
	switch {
	case !name.known || text == "":
		return "", false
	case filepath.IsAbs(text):
		return filepath.Clean(text), true
	case text[0] == '/':
		return "", false // Only Git Bash knows where its /tmp or /usr is.
	default:
		return filepath.Join(w.dir, text), !w.lost
	}
}

func (w *walker) enter(name word) {
	dir, ok := w.path(name)
	w.previous = w.place
	w.lost = !ok
	if ok {
		w.dir = dir
		w.add(Step{Kind: Visit})
	}
}

func (w *walker) changeFolder(name string, args []word) {
	operands := split(args, "").operands
	last := len(w.stack) - 1
	switch {
	case name == "popd" && last >= 0:
		w.place = w.stack[last]
		w.stack = w.stack[:last:last]
	case name == "popd", name == "pushd" && len(operands) == 0:
		w.lost = true
	case len(operands) == 0:
		w.enter(word{text: w.home, known: true})
	case operands[0].text == "-" && w.previous.dir != "":
		w.place, w.previous = w.previous, w.place
	case operands[0].text == "-":
		w.lost = true
	default:
		if name == "pushd" {
			w.stack = append(w.stack, w.place)
		}
		w.enter(operands[0])
	}
}
