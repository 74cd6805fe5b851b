package shellcmd

import (
	"path"
	"slices"
	"strings"
)

// Inner is the command that a wrapper, such as sudo or timeout, runs.
type Inner struct {
	// Start is the index of its first word. It is the number of words if the wrapper runs nothing.
	Start int
	// Dir is the folder that the wrapper changes to, or "". DirWord is the index of the word that holds it.
	Dir     string
	DirWord int
	// FromInput is set where arguments come from the input, as for xargs. They
	// replace Placeholder, or follow the others if that is "".
	FromInput   bool
	Placeholder string
}

// wrapper describes a program that runs its operands as a command.
type wrapper struct {
	// The lists hold options, separated by spaces.
	withValue, changeDir, runNothing string
	// operands is the number of operands before the command.
	operands int
}

func wrapperOf(program string) (wrapper, bool) {
	switch program {
	case "builtin", "nohup", "setsid", "caffeinate":
		return wrapper{}, true
	case "command":
		return wrapper{runNothing: "-v -V"}, true
	case "exec":
		return wrapper{withValue: "-a"}, true
	case "time":
		return wrapper{withValue: "-f -o --format --output"}, true
	case "env":
		return wrapper{withValue: "-u --unset", changeDir: "-C --chdir"}, true
	case "sudo":
		return wrapper{withValue: "-u -g -p -C -R -T -U -r -t --user --group --prompt", changeDir: "-D --chdir"}, true
	case "doas":
		return wrapper{withValue: "-u -a"}, true
	case "nice", "ionice":
		return wrapper{withValue: "-n -c --adjustment --class --classdata"}, true
	case "stdbuf":
		return wrapper{withValue: "-i -o -e --input --output --error"}, true
	case "timeout", "gtimeout":
		return wrapper{withValue: "-k -s --kill-after --signal", operands: 1}, true
	case "xargs":
		return wrapper{withValue: "-a -d -E -I -L -n -P -s --max-args --max-procs --delimiter"}, true
	case "npx", "bunx", "uvx":
		return wrapper{withValue: "-p --package --from --with"}, true
	}
	return wrapper{}, false
}

// Unwrap finds the command within a simple command's words, if their program is a wrapper.
func Unwrap(words []string) (Inner, bool) {
	if len(words) == 0 {
		return Inner{}, false
	}
	program := Program(words[0])
	w, ok := wrapperOf(program)
	first := 1
	if listed(program, "uv poetry pipenv pdm hatch bundle") && len(words) > 2 && listed(words[1], "run exec") {
		w = wrapper{withValue: "--with --python --extra --group"}
		ok = true
		first = 2
	}
	if !ok {
		return Inner{}, false
	}
	options, start := readOptions(words, first, w.withValue+" "+w.changeDir)
	start = min(start+w.operands, len(words))
	for start < len(words) && strings.Contains(words[start], "=") {
		start++ // It sets a variable.
	}
	inner := Inner{Start: start, FromInput: program == "xargs"}
	for _, o := range options {
		switch {
		case listed(o.name, w.runNothing):
			inner.Start = len(words)
		case listed(o.name, w.changeDir):
			inner.Dir = o.value
			inner.DirWord = o.word
		case inner.FromInput && o.name == "-I":
			inner.Placeholder = o.value
		}
	}
	return inner, true
}

// IsShell reports whether a program runs shell lines.
func IsShell(program string) bool { return listed(program, "ash bash dash ksh sh zsh") }

// ShellOperand reads a shell's own words. It returns the index of the first
// operand, or the number of words, and whether that operand is a line to run, as after -c.
func ShellOperand(words []string) (index int, isLine bool) {
	options, index := readOptions(words, 1, "-o -O --rcfile --init-file")
	return index, index < len(words) && slices.ContainsFunc(options, func(o option) bool { return o.name == "-c" })
}

// Program returns the name of a system's program without its folder. A
// project's own script keeps its folder: ./test is not test.
func Program(word string) string {
	dir, name := path.Split(word)
	if listed(dir, "/bin/ /usr/bin/ /usr/local/bin/ /opt/homebrew/bin/") {
		return name
	}
	return word
}

type option struct {
	name, value string
	// word is the index of the word that holds the value.
	word int
}

// readOptions reads the options from a word on, and returns the index of the first operand.
func readOptions(words []string, at int, withValue string) ([]option, int) {
	var options []option
	for at < len(words) && len(words[at]) > 1 && words[at][0] == '-' {
		found := splitOption(words[at], withValue)
		last := &found[len(found)-1]
		if listed(last.name, withValue) && last.value == "" && at+1 < len(words) {
			at++
			last.value = words[at]
		}
		last.word = at
		options = append(options, found...)
		at++
	}
	return options, at
}

// splitOption reads "--name=value", or a cluster such as "-abcVALUE".
func splitOption(word, withValue string) []option {
	if strings.HasPrefix(word, "--") {
		name, value, _ := strings.Cut(word, "=")
		return []option{{name: name, value: value}}
	}
	var cluster []option
	for i := 1; i < len(word); i++ {
		name := "-" + word[i:i+1]
		if listed(name, withValue) {
			return append(cluster, option{name: name, value: word[i+1:]})
		}
		cluster = append(cluster, option{name: name})
	}
	return cluster
}

// listed reports whether a list of names, separated by spaces, holds name.
func listed(name, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == name {
			return true
		}
	}
	return false
}
