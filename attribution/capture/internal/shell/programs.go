package shell

import (
	"path"
	"slices"
	"strings"
)

// Programs by what they do to the text of files. Any other is opaque.
const (
	silent = `: [ alias break chgrp chmod chown continue disown exit export false kill killall ln mkfifo pkill
		read return rmdir set shift shopt sleep sync test trap true ulimit umask unalias unset wait`
	reporters = `basename cal cksum cloc cmp column date df dig dirname du expr file free getconf groups hash help history
		host hostname id jobs locale ls lsof man md5 md5sum mktemp netstat nproc nslookup pgrep ping printenv ps pwd
		readlink realpath seq sha1sum sha256sum sha512sum shasum ss stat sw_vers tokei tree tty type uname uptime wc
		whereis which who whoami yes`
	filters = `ack ag base64 bat comm cut diff egrep expand fgrep fmt fold grep head hexdump join jq less more nl od paste rev rg
		shuf strings tac tail tr unexpand uniq zcat`
	importers = `7z bunzip2 cpio gunzip rsync scp split tar unxz unzip wget`
	shells    = `ash bash dash ksh sh zsh`
)

// wrapper returns the valued options of a program that runs its operands as a
// command, and the number of operands before that command.
func wrapper(name string) (valued string, skip int, ok bool) {
	switch name {
	case "builtin", "command", "exec", "nohup", "setsid", "time", "caffeinate":
		return "", 0, true
	case "env":
		return "-u --unset -C --chdir", 0, true
	case "sudo", "doas":
		return "-u -g -p --user --group -D --chdir", 0, true
	case "nice", "ionice":
		return "-n -c --adjustment", 0, true
	case "stdbuf":
		return "-i -o -e", 0, true
	case "timeout", "gtimeout":
		return "-k -s --kill-after --signal", 1, true
	case "xargs":
		return "-a -d -E -I -L -n -P -s --max-args --max-procs --delimiter", 0, true
	case "npx", "bunx", "uvx":
		return "-p --package --from --with", 0, true
	}
	return "", 0, false
}

// call adds the steps of one simple command, and returns what it prints.
func (w *walker) call(args []word, in flow) flow {
	if len(args) == 0 {
		return flow{}
	}
	if !args[0].known || w.depth > maxShells {
		w.add(Step{Kind: Opaque})
		return in.reworked()
	}
	name := programName(args[0].text)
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
	case among(name, importers):
		w.add(Step{Kind: Import})
		return flow{author: Foreign}
	default:
		w.program(path.Base(name), rest)
		return in.reworked()
	}
	return flow{author: Program}
}

// programName keeps the folder of a project's own script: ./test is not test.
func programName(text string) string {
	if dir, name := path.Split(text); among(dir, "/bin/ /usr/bin/ /usr/local/bin/ /opt/homebrew/bin/") {
		return name
	}
	return text
}

// delegate handles the commands that change folder or run other commands.
func (w *walker) delegate(name string, args []word, in flow) (flow, bool) {
	sub := w.subshell()
	sub.depth++
	if valued, skip, ok := wrapper(name); ok {
		return sub.wrapped(name, leading(args, valued), skip, in), true
	}
	switch {
	case among(name, "cd pushd popd"):
		w.changeFolder(name, args)
		return flow{}, true
	case name == "git":
		return sub.git(args, in), true
	case name == "gh":
		sub.github(args)
		return flow{author: Foreign}, true
	case name == "find":
		return sub.find(args), true
	case name == "eval" && allKnown(args):
		return sub.source(strings.Join(texts(args), " "), in), true
	case among(name, "uv poetry pipenv pdm hatch bundle") && len(args) > 1 && among(args[0].text, "run exec"):
		return sub.call(leading(args[1:], "--with --python --extra --group").operands, in), true
	case among(name, shells):
		a := leading(args, "-o")
		if a.has("-c") && len(a.operands) > 0 && a.operands[0].known {
			return sub.source(a.operands[0].text, in), true
		}
		if len(a.operands) == 0 && in.author == Literal {
			return sub.source(in.text, flow{}), true
		}
	}
	return flow{}, false
}

func (w *walker) wrapped(name string, a arguments, skip int, in flow) flow {
	args := a.operands[min(skip, len(a.operands)):]
	for len(args) > 0 && strings.Contains(args[0].text, "=") {
		args = args[1:]
	}
	if dir, ok := a.value("-C", "-D", "--chdir"); ok && among(name, "env sudo") {
		w.enter(dir)
	}
	switch {
	case len(args) == 0, name == "command" && a.has("-v", "-V"):
		return flow{author: Program}
	case name == "xargs":
		if mark, ok := a.value("-I"); ok {
			return w.call(unknownAt(args, mark.text), flow{})
		}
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

// program adds a command of which we know at most that it tests or builds.
func (w *walker) program(name string, args []word) {
	sub := w.subshell()
	if among(name, "make gmake ninja go npm pnpm yarn") {
		a := split(args, "-C --directory --prefix --dir --cwd --filter")
		if dir, ok := a.value("-C", "--directory", "--prefix", "--dir", "--cwd"); ok {
			sub.enter(dir)
		}
		args = a.operands
	}
	if isRunner(name, args) {
		sub.add(Step{Kind: Runner})
	} else {
		sub.add(Step{Kind: Opaque})
	}
}
