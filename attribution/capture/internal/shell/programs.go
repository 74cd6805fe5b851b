package shell

import (
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/shellcmd"
)

// Programs by what they do to the text of files. Any other is opaque.
const (
	silent = `: [ alias break chgrp chmod chown continue disown exit export false kill killall mkfifo pkill
		read return rmdir set shift shopt sleep sync test trap true ulimit umask unalias unset wait`
	reporters = `basename cal cksum cloc cmp column date df dig dirname du expr file free getconf groups hash help history
		host hostname id jobs locale ls lsof man md5 md5sum mktemp netstat nproc nslookup pgrep ping printenv ps pwd
		readlink realpath seq sha1sum sha256sum sha512sum shasum ss stat sw_vers tokei tree tty type uname uptime wc
		whereis which who whoami yes`
	filters = `ack ag base64 bat comm cut diff egrep expand fgrep fmt fold grep head hexdump join jq less more nl od paste rev rg
		shuf strings tac tail tr unexpand uniq zcat`
)

// call adds the steps of one simple command, and returns what it prints.
func (w *walker) call(args []word, in flow) flow {
	if len(args) == 0 {
		return flow{}
	}
	if !args[0].known || w.depth > maxShells {
		w.add(Step{Kind: Opaque})
		return in.reworked()
	}
	name := shellcmd.Program(args[0].text)
	rest := args[1:]
	if out, ok := w.delegate(name, rest, in); ok {
		return out
	}
	if out, ok := w.textTool(name, rest, in); ok {
		return out
	}
	switch {
	case among(name, silent), w.fileTool(name, rest, in):
		return flow{}
	case among(name, reporters), len(rest) == 1 && among(rest[0].text, "--version --help"),
		name == "go" && len(rest) > 0 && among(rest[0].text, "doc env list version"):
	default:
		w.program(args, in)
		return in.reworked()
	}
	return flow{author: Program}
}

// delegate handles the commands that change folder or run other commands.
func (w *walker) delegate(name string, args []word, in flow) (flow, bool) {
	sub := w.subshell()
	sub.depth++
	words := append([]word{{text: name, known: true}}, args...)
	if inner, ok := shellcmd.Unwrap(texts(words)); ok {
		return sub.wrapped(words, inner, in), true
	}
	switch {
	case among(name, "cd pushd popd"):
		w.changeFolder(name, args)
		return flow{}, true
	case name == "git":
		return sub.git(args, in), true
	case name == "jj":
		sub.jj(args)
		return flow{author: Git}, true
	case name == "gh":
		sub.github(args)
		return flow{author: Foreign}, true
	case name == "find":
		return sub.find(args), true
	case name == "eval" && allKnown(args):
		return sub.source(strings.Join(texts(args), " "), in), true
	case shellcmd.IsShell(name):
		operand, isLine := shellcmd.ShellOperand(texts(words))
		if isLine && words[operand].known {
			return sub.source(words[operand].text, in), true
		}
		if operand == len(words) && in.author == Literal {
			return sub.source(in.text, flow{}), true
		}
	}
	return flow{}, false
}

func (w *walker) wrapped(words []word, inner shellcmd.Inner, in flow) flow {
	if inner.DirWord > 0 {
		w.enter(word{text: inner.Dir, known: words[inner.DirWord].known})
	}
	args := words[inner.Start:]
	switch {
	case len(args) == 0:
		return flow{author: Program}
	case inner.Placeholder != "":
		return w.call(unknownAt(args, inner.Placeholder), flow{})
	case inner.FromInput:
		return w.call(append(slices.Clip(args), word{}), flow{})
	}
	return w.call(args, in)
}

// unknownAt forgets the words that hold a placeholder.
func unknownAt(args []word, mark string) []word {
	args = slices.Clone(args)
	for i, arg := range args {
		args[i].known = arg.known && !strings.Contains(arg.text, mark)
	}
	return args
}

func (w *walker) find(args []word) flow {
	out := flow{author: Program}
	for i := 0; i < len(args); i++ {
		switch option := args[i].text; option {
		case "-delete":
			w.add(Step{Kind: Sweep})
		case "-fprint", "-fprint0", "-fprintf", "-fls":
			w.add(Step{Kind: Opaque})
		case "-exec", "-execdir", "-ok", "-okdir":
			start := i + 1
			for i < len(args) && !among(args[i].text, "; +") {
				i++
			}
			sub := w.subshell()
			sub.lost = w.lost || strings.HasSuffix(option, "dir")
			out = out.then(sub.call(unknownAt(args[start:i], "{}"), flow{}))
		}
	}
	return out
}
