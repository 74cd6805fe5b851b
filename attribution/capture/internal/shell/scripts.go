package shell

import (
	"path"
	"slices"
	"strings"
)

const (
	// interpreters run the file that they are given. One that is missing here makes its lines unknown, never wrong.
	interpreters = `. Rscript awk bash bun dash deno elixir gawk go groovy java julia ksh lua node osascript perl php powershell
		pwsh pypy python ruby sed sh source swift ts-node tsx uv zsh zx`
	makers   = `gmake just make rake task`
	packages = `bun npm pnpm yarn`
)

// program adds a command that may write anything, with the scripts that it runs.
func (w *walker) program(args []word, in flow) {
	sub := w.subshell()
	name := path.Base(args[0].text)
	step := Step{Kind: Opaque}
	if among(name, makers+" "+packages+" ninja go") {
		a := split(args[1:], "-C --directory --prefix --dir --cwd --filter -f --file")
		if dir, ok := a.value("-C", "--directory", "--prefix", "--dir", "--cwd"); ok {
			sub.enter(dir)
		}
		step.Scripts = sub.recipes(name, a)
		step.Tasks = texts(a.operands)
	}
	if strings.Contains(args[0].text, "/") {
		step.Scripts = append(step.Scripts, w.paths(args[:1])...)
	}
	// The interpreter may stand behind a launcher, as in "poetry run python".
	if i := slices.IndexFunc(args, isInterpreter); i >= 0 {
		step.Scripts = append(step.Scripts, sub.interpreted(args[i:], in)...)
	}
	sub.add(step)
}

func isInterpreter(arg word) bool {
	name := path.Base(arg.text)
	return among(name, interpreters) || among(strings.TrimRight(name, "0123456789."), interpreters)
}

func (w *walker) paths(names []word) []string {
	var found []string
	for _, name := range names {
		if file, ok := w.path(name); ok {
			found = append(found, file)
		}
	}
	return found
}

// recipes returns the files from which a task runner may take its commands.
func (w *walker) recipes(name string, a arguments) []string {
	if file, ok := a.value("-f", "--file"); ok && among(name, makers) {
		return w.paths([]word{file})
	}
	names := map[string]string{"make": "Makefile makefile GNUmakefile", "just": "justfile Justfile", "rake": "Rakefile", "task": "Taskfile.yml"}[strings.TrimPrefix(name, "g")]
	if among(name, packages) {
		names = "package.json"
	}
	var files []word
	for file := range strings.FieldsSeq(names) {
		files = append(files, word{text: file, known: true})
	}
	return w.paths(files)
}

// interpreted returns the script of an interpreter. Its other operands are data, whose text may be anyone's.
func (w *walker) interpreted(args []word, in flow) []string {
	name := path.Base(args[0].text)
	if among(name, "sed awk gawk") {
		file, _ := split(args[1:], "-f --file -e -F -v").value("-f", "--file")
		return w.paths([]word{file})
	}
	rest := args[1:]
	if len(rest) > 0 && rest[0].text == "run" {
		rest = rest[1:]
	} else if among(name, "go deno uv") {
		return nil
	}
	a := leading(rest, "-m -W -X -r --require --import --loader --with")
	if module, ok := a.value("-m"); ok {
		file := strings.ReplaceAll(module.text, ".", "/")
		return w.paths([]word{{file + ".py", module.known}, {file + "/__main__.py", module.known}})
	}
	inline := a.has("-c", "--eval") || (a.has("-e", "-E", "-p") && among(name, "node bun perl ruby lua Rscript"))
	switch {
	case inline:
		return nil
	case len(a.operands) == 0 || a.operands[0].text == "-":
		if in.whole {
			return in.sources
		}
		return nil
	case isInterpreter(a.operands[0]):
		return w.interpreted(a.operands, in)
	}
	script := a.operands[0]
	if name == "go" && path.Ext(script.text) != ".go" {
		script.text += "/main.go"
	}
	return w.paths([]word{script})
}
