package wrap

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// On Windows, npm installs an agent behind a batch file. cmd.exe reads the
// arguments twice: on its own command line, and where the file passes them on.

var errLineBreak = errors.New("cmd.exe cannot pass a line break to a .cmd launcher: give the prompt on stdin, or on one line")

func command(program string, args []string) (*exec.Cmd, error) {
	extension := strings.ToLower(filepath.Ext(program))
	if extension != ".cmd" && extension != ".bat" {
		return exec.Command(program, args...), nil
	}
	words := []string{`"` + program + `"`}
	for _, arg := range args {
		if strings.ContainsAny(arg, "\r\n") {
			return nil, errLineBreak
		}
		words = append(words, quoteForBatch(arg))
	}
	cmd := exec.Command(cmp.Or(os.Getenv("ComSpec"), "cmd.exe"))
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /v:off /s /c "` + strings.Join(words, " ") + `"`}
	return cmd, nil
}

// quoteForBatch doubles each quote, so that cmd.exe never leaves the quoted
// text, however often it reads it. Only a percent sign is still special there.
func quoteForBatch(arg string) string {
	var quoted strings.Builder
	backslashes := 0
	for _, r := range arg + `"` {
		switch r {
		case '\\':
			backslashes++
			quoted.WriteRune(r)
			continue
		case '"':
			quoted.WriteString(strings.Repeat(`\`, backslashes) + `""`)
		case '%':
			quoted.WriteString("%%cd:~,%") // An empty expansion keeps it from starting a variable.
		default:
			quoted.WriteRune(r)
		}
		backslashes = 0
	}
	return `"` + strings.TrimSuffix(quoted.String(), `"`)
}
