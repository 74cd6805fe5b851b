package audit

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/shellcmd"
)

// What well-known programs do with their operands. The operands of any other are listed only if they are flagged.
var (
	readers      = []string{"cat", "head", "tail", "less", "more", "base64", "xxd", "strings", "source", ".", "diff", "wc", "nl"}
	writers      = []string{"tee", "touch", "rm", "mkdir", "truncate", "mv"}
	copiers      = []string{"cp", "install", "ln"}
	printers     = []string{"echo", "printf", "export", "cd", "pushd"}
	takeAPattern = []string{"grep", "egrep", "rg", "sed", "awk"}
	takeAHost    = []string{"curl", "wget", "ssh", "nc", "ncat", "telnet", "ping", "dig", "nslookup", "sftp", "ftp"}
	takeHostPath = []string{"scp", "rsync", "git"}
)

var (
	redirection = regexp.MustCompile(`^[0-9&]*(>>|>\||>|<)([^&<>(].*)$`)
	urlHost     = regexp.MustCompile(`\b[a-z][a-z0-9+]+://(?:[^/\s]*@)?([\w.-]+|\[[0-9a-fA-F:]+\])`)
	bareHost    = regexp.MustCompile(`^(?:[\w.-]+@)?([\w][\w.-]*)(?:[:/].*)?$`)
	hostAndPath = regexp.MustCompile(`^(?:[\w.-]+@([\w.-]+)|([\w-]+(?:\.[\w-]+)+)):[^/]?`)
	// valueFlag matches the options of those programs whose next word is no host.
	valueFlag = regexp.MustCompile(`^(-[a-zA-Z]*[oOdHXiFTupAelw]|--(output|data.*|header|request|form|upload-file|user.*))$`)
)

// shellActions lists the files and hosts that a shell line names.
func shellActions(line, dir string) (actions []action) {
	for _, command := range shellcmd.Commands(line) {
		add := func(kind Kind, guessed bool, names ...string) {
			for _, name := range names {
				if name != "" && !isDevice(name) {
					actions = append(actions, action{kind: kind, what: name, dir: dir, guessed: guessed})
				}
			}
		}
		add(Host, false, hostsIn(command.Unparsed)...)
		for _, redirect := range command.Redirects {
			kind, name := redirected(redirect)
			add(kind, false, name)
		}
		if _, wraps := shellcmd.Unwrap(command.Words); wraps || len(command.Words) == 0 {
			continue
		}
		program := shellcmd.Program(command.Words[0])
		args := command.Words[1:]
		operands := operandsOf(args)
		if program == "cd" && len(operands) > 0 {
			dir = join(dir, operands[0])
		}
		if slices.Contains(printers, program) {
			continue
		}
		if slices.Contains(takeAPattern, program) && len(operands) > 0 {
			operands = operands[1:]
		} else {
			add(Host, false, hostsOf(program, args)...)
		}
		inPlace := program == "sed" && slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-i") })
		switch last := len(operands) - 1; {
		case program == "apply_patch":
			add(Written, false, patchedBy(line)...)
		case slices.Contains(writers, program), inPlace:
			add(Written, false, operands...)
		case slices.Contains(readers, program), slices.Contains(takeAPattern, program):
			add(Read, false, operands...)
		case slices.Contains(copiers, program) && last > 0:
			add(Read, false, operands[:last]...)
			add(Written, false, operands[last])
		default:
			add(Read, true, possiblePaths(args)...)
		}
	}
	return actions
}

// redirected gives no name for a here-document, or for the copy of a descriptor.
func redirected(redirect string) (Kind, string) {
	parts := redirection.FindStringSubmatch(redirect)
	switch {
	case parts == nil:
		return Read, ""
	case parts[1] == "<":
		return Read, parts[2]
	}
	return Written, parts[2]
}

func isDevice(name string) bool {
	return slices.Contains([]string{"/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty"}, path.Clean(name))
}

// operandsOf leaves out options, and the numbers that they take.
func operandsOf(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return strings.HasPrefix(arg, "-") || strings.Trim(arg, "+0123456789") == ""
	})
}

// possiblePaths also looks behind --option=FILE and curl's @FILE.
func possiblePaths(args []string) (paths []string) {
	for _, arg := range args {
		if strings.ContainsAny(arg, " \n") || strings.Contains(arg, "://") {
			continue
		}
		arg = arg[strings.LastIndex(arg, "=")+1:]
		if !strings.HasPrefix(arg, "-") {
			paths = append(paths, strings.TrimPrefix(arg, "@"))
		}
	}
	return paths
}

func hostsIn(text string) (hosts []string) {
	for _, match := range urlHost.FindAllStringSubmatch(text, -1) {
		hosts = append(hosts, strings.ToLower(match[1]))
	}
	return hosts
}

func hostsOf(program string, args []string) []string {
	if program == "git" && slices.Contains(args, "commit") {
		return nil // A link in a message is not called.
	}
	hosts := hostsIn(strings.Join(args, " "))
	for i, arg := range args {
		if match := hostAndPath.FindStringSubmatch(arg); match != nil && slices.Contains(takeHostPath, program) {
			hosts = append(hosts, match[1]+match[2])
		}
		isValue := i > 0 && valueFlag.MatchString(args[i-1])
		if len(hosts) > 0 || isValue || len(operandsOf(args[i:i+1])) == 0 || !slices.Contains(takeAHost, program) {
			continue
		}
		if match := bareHost.FindStringSubmatch(arg); match != nil {
			hosts = append(hosts, match[1])
		}
	}
	return hosts
}
