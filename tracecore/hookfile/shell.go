package hookfile

import "strings"

const program = "trace-hook"

// quietly keeps a missing binary or a crash from showing, or from blocking a tool.
const quietly = " 2>/dev/null || true"

// Command returns the hook command to install for an agent with a POSIX shell.
func Command(name string) string {
	return Quiet([]string{program, name})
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
