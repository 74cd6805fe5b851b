package shell

import (
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore/patch"
)

// fileTool handles the commands that make, move, delete or patch files.
func (w *walker) fileTool(name string, args []word, in flow) bool {
	switch name {
	case "touch":
		for _, target := range split(args, "-d -r -t").operands {
			if target.known {
				w.write(target, flow{}, true)
			}
		}
	case "mkdir":
		for _, name := range split(args, "-m").operands {
			if path, ok := w.path(name); ok {
				w.add(Step{Kind: Folder, Path: path})
			}
		}
	case "truncate":
		w.editInPlace(split(args, "-s --size -r").operands, "", flow{author: Program})
	case "rm", "unlink":
		w.remove(split(args, "").operands)
	case "cp", "install":
		w.transfer(Copy, args)
	case "mv":
		w.transfer(Move, args)
	case "ln":
		w.link(args)
	case "patch":
		a := split(args, "-i --input -p -d --directory")
		if file, ok := a.value("-i", "--input"); ok {
			in = w.read([]word{file}, in)
		} else if len(a.operands) > 1 {
			in = w.read(a.operands[1:], in)
		}
		sub := w.subshell()
		if dir, ok := a.value("-d", "--directory"); ok {
			sub.enter(dir)
		}
		sub.applyDiff(a, in)
	case "apply_patch", "applypatch":
		if len(args) == 1 && args[0].known {
			in = flow{text: args[0].text}
		}
		w.applyAgentPatch(in)
	default:
		return false
	}
	return true
}

func (w *walker) remove(targets []word) {
	for _, target := range targets {
		if path, ok := w.path(target); ok {
			w.add(Step{Kind: Remove, Path: path})
		} else {
			w.add(Step{Kind: Sweep})
		}
	}
}

// link knows the usual form of ln -s. A hard link is a copy.
func (w *walker) link(args []word) {
	var letters string
	var operands []word
	for _, arg := range args {
		if isOption(arg) {
			letters += arg.text[1:]
		} else {
			operands = append(operands, arg)
		}
	}
	if strings.Trim(letters, "fnsv") != "" || len(operands) != 2 || !allKnown(args) {
		w.add(Step{Kind: Opaque})
		return
	}
	path, ok := w.path(operands[1])
	switch {
	case !ok:
		w.add(Step{Kind: Opaque})
	case strings.Contains(letters, "s"):
		w.add(Step{Kind: Link, Path: path, Text: operands[0].text, Keep: !strings.Contains(letters, "n")})
	default:
		w.transfer(Copy, operands)
	}
}

func (w *walker) transfer(kind Kind, args []word) {
	a := split(args, "-t --target-directory -S --suffix -m -o -g")
	if dir, ok := a.value("-t", "--target-directory"); ok {
		a.operands = append(a.operands, word{text: dir.text + "/", known: dir.known})
	}
	var paths []string
	for _, operand := range a.operands {
		path, ok := w.path(operand)
		if !ok || a.has("-T", "--parents") || strings.HasSuffix(operand.text, "/.") {
			w.add(Step{Kind: Opaque})
			return
		}
		paths = append(paths, path)
	}
	last := len(paths) - 1
	if last < 1 {
		return
	}
	if last > 1 || strings.HasSuffix(a.operands[last].text, "/") {
		paths[last] += string(filepath.Separator)
	}
	w.add(Step{Kind: kind, Path: paths[last], Sources: paths[:last]})
}

func (w *walker) applyDiff(a arguments, diff flow) {
	onlyReports := a.has("--stat", "--numstat") && !a.has("--apply")
	if !onlyReports && !a.has("--check", "--dry-run", "--cached") {
		w.add(Step{Kind: Opaque, Sources: diff.sources})
	}
}

func (w *walker) applyAgentPatch(in flow) {
	if in.author != Literal || w.lost {
		w.applyDiff(arguments{}, in)
		return
	}
	for _, edit := range patch.Parse(in.text, w.dir) {
		step := Step{Kind: Write, Path: edit.Path, Keep: edit.Content == nil}
		switch {
		case edit.Delete:
			step = Step{Kind: Remove, Path: edit.Path}
		case edit.Content != nil:
			step.Text = *edit.Content
		case edit.MoveTo != "":
			w.add(Step{Kind: Move, Path: edit.MoveTo, Sources: []string{edit.Path}})
			step.Path = edit.MoveTo
		}
		for _, hunk := range edit.Replacements {
			step.Text += hunk.New
		}
		w.add(step)
	}
}
