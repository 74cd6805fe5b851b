package hookfile

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/trace/trace/tracecore"
)

const program = "trace-hook"

// quietly keeps a missing binary or a crash from showing, or from blocking a tool.
const quietly = " 2>/dev/null || true"

// inAnyShell does the same in sh and in PowerShell, since a committed hook meets both:
//
//   - '"' is an argument that we ignore. For cmd.exe it opens a quotation that hides the rest.
//   - ${null-/dev/null} is a default value in sh, and an unset variable, so $null, in PowerShell.
//   - A trap covers all of PowerShell's line, and silences a missing program. sh never reaches it.
const inAnyShell = ` '"' 2>${null-/dev/null}; exit 0; trap {continue}`

// Portable returns the hook command to install. It starts in sh, PowerShell and
// cmd.exe. In the first two it also prints no error and always exits 0.
func Portable(name string) string {
	return program + " " + name + inAnyShell
}

// Command returns the hook command to install for an agent with a POSIX shell.
func Command(name string) string {
	return Quiet([]string{program, name})
}

// ForRun returns the command of a hook for one run, and the environment that it needs.
func ForRun(argv []string, env tracecore.Env) (string, tracecore.Env) {
	if runtime.GOOS != "windows" {
		return Quiet(argv), env
	}
	// The shells of Windows quote a program differently, so it goes on PATH.
	command := program
	for _, arg := range argv[1:] {
		command += ` "` + filepath.ToSlash(arg) + `"`
	}
	return command + inAnyShell, env.With("PATH=" + filepath.Dir(argv[0]) + string(os.PathListSeparator) + env.Get("PATH"))
}

// Quiet returns a POSIX shell command that runs argv, prints no error and always exits 0.
func Quiet(argv []string) string {
	return quote(argv) + quietly
}

// quote returns argv as words of a POSIX shell.
func quote(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = arg
		if arg == "" || strings.ContainsFunc(arg, special) {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// QuietPowerShell is [Quiet] for PowerShell.
func QuietPowerShell(argv []string) string {
	words := make([]string, len(argv))
	for i, arg := range argv {
		words[i] = "'" + strings.ReplaceAll(arg, "'", "''") + "'"
	}
	return "try { & " + strings.Join(words, " ") + " 2>$null } catch {}; exit 0"
}

func special(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("-_./:@+,", r)
}
