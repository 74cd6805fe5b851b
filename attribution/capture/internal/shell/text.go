package shell

import (
	"slices"
	"strings"
)

// textTool handles the commands that print or rework text.
func (w *walker) textTool(name string, args []word, in flow) (flow, bool) {
	switch name {
	case "echo":
		return echo(args), true
	case "printf":
		return printf(args), true
	case "cat":
		return w.cat(split(args, ""), in), true
	case "tee":
		a := split(args, "")
		for _, target := range a.operands {
			w.write(target, in, a.has("-a", "--append"))
		}
		return in, true
	case "sed", "gsed":
		return w.sed(args, in)
	case "perl":
		return flow{}, w.perl(args)
	case "awk", "gawk", "mawk":
		a := split(args, "-F -v -f -i")
		if a.has("-f", "-i") || len(a.operands) == 0 || awkWrites(a.operands[0].text) {
			return flow{}, false
		}
		return w.filter(a.operands[1:], in), true
	case "sort":
		a := split(args, "-o --output -k -t")
		return w.printTo(a, w.filter(a.operands, in)), true
	case "curl":
		a := split(args, "-o --output -X -H -d -u -w -A -F")
		if a.has("-O", "--remote-name") {
			w.add(Step{Kind: Opaque})
		}
		return w.printTo(a, flow{author: Foreign}), true
	}
	if among(name, filters) {
		return w.filter(split(args, "").operands, in), true
	}
	return flow{}, false
}

func (w *walker) cat(a arguments, in flow) flow {
	if len(a.operands) > 0 {
		in = w.read(a.operands, in)
	}
	if len(a.options) > 0 {
		return in.reworked()
	}
	return in
}

func (w *walker) filter(operands []word, in flow) flow {
	return in.then(w.read(operands, flow{})).reworked()
}

// printTo follows the option -o.
func (w *walker) printTo(a arguments, out flow) flow {
	if target, ok := a.value("-o", "--output"); ok && target.text != "-" {
		w.write(target, out, false)
		return flow{}
	}
	return out
}

// echo is literal only where all shells agree on its output.
func echo(args []word) flow {
	text := strings.Join(texts(args), " ")
	if !allKnown(args) || strings.HasPrefix(text, "-") || strings.Contains(text, `\`) {
		return flow{author: Program}
	}
	return flow{text: text + "\n"}
}

// printf is literal for plain text, and for one %s that repeats over the arguments.
func printf(args []word) flow {
	if len(args) == 0 || !allKnown(args) || isOption(args[0]) {
		return flow{author: Program}
	}
	format := strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(args[0].text)
	before, after, repeats := strings.Cut(format, "%s")
	switch {
	case strings.ContainsAny(before+after, `\%`), repeats && (len(args) == 1 || len(format)*len(args) > maxLength):
		return flow{author: Program}
	case !repeats:
		return flow{text: format}
	}
	return flow{text: before + strings.Join(texts(args[1:]), after+before) + after}
}

func (w *walker) sed(args []word, in flow) (flow, bool) {
	args, backup, inPlace := cutInPlace(args, "nrEsuz")
	a := split(args, "-e --expression -f --file")
	if len(a.operands) > 0 && a.operands[0] == (word{known: true}) {
		a.operands = a.operands[1:] // BSD's empty suffix
	}
	script, given := a.value("-e", "--expression", "-f", "--file")
	if !given && len(a.operands) > 0 {
		script = a.operands[0]
		a.operands = a.operands[1:]
	}
	if hasSedCommand(script.text, "wW") || a.has("-f", "--file") {
		return flow{}, false
	}
	out := flow{author: Program}
	if hasSedCommand(script.text, "rR") {
		out.author = Foreign
	}
	if !inPlace {
		return w.filter(a.operands, in).then(out), true
	}
	w.editInPlace(a.operands, backup, out)
	return flow{}, true
}

// hasSedCommand looks for a command that takes a file name. It may see one too many.
func hasSedCommand(script, letters string) bool {
	for i := 0; i+1 < len(script); i++ {
		if strings.IndexByte(letters, script[i]) >= 0 && script[i+1] == ' ' &&
			(i == 0 || strings.IndexByte("/;{$ \n0123456789", script[i-1]) >= 0) {
			return true
		}
	}
	return false
}

func awkWrites(program string) bool {
	_, printed, _ := strings.Cut(program, "print")
	return strings.ContainsAny(printed, ">|") || strings.Contains(program, "system") || strings.Contains(program, "getline")
}

func (w *walker) perl(args []word) bool {
	args, backup, inPlace := cutInPlace(args, "0123456789alnpw")
	a := split(args, "-e -E -M -I")
	inPlace = inPlace && a.has("-e", "-E")
	if inPlace {
		w.editInPlace(a.operands, backup, flow{author: Program})
	}
	return inPlace
}

// cutInPlace takes out -i, which may follow other short options and carries its suffix with it.
func cutInPlace(args []word, plain string) (rest []word, backup string, found bool) {
	rest = slices.DeleteFunc(slices.Clone(args), func(arg word) bool {
		if !isOption(arg) {
			return false
		}
		suffix, ok := strings.CutPrefix(strings.TrimLeft(arg.text[1:], plain), "i")
		if long, isLong := strings.CutPrefix(arg.text, "--in-place"); isLong {
			suffix = strings.TrimPrefix(long, "=")
			ok = true
		}
		if ok {
			backup = suffix
			found = true
		}
		return ok
	})
	return rest, backup, found
}

func (w *walker) editInPlace(targets []word, backup string, edit flow) {
	for _, target := range targets {
		if path, ok := w.path(target); ok && backup != "" {
			w.add(Step{Kind: Copy, Path: path + backup, Sources: []string{path}})
		}
		w.write(target, edit, true)
	}
}
