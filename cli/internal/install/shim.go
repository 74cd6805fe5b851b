package install

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// A shim is one marked block after the first line of a hook. In an existing
// shell script it runs that script first, under its own name and folder, which
// hook managers rely on; so a check of the message sees it without our
// trailer, and nothing is sent for a push that the script refuses.
const (
	blockStart = "# >>> trace: added by `trace init`, removed by `trace uninstall`\n"
	blockEnd   = "# <<< trace\n"
	shebang    = "#!/bin/sh\n"

	// asideSuffix marks a hook that is no shell script, moved to make room for
	// ours. A link to it in asideDir lets it run under its old name.
	asideSuffix = ".before-trace"
	asideDir    = "before-trace"
)

// company is what else a hook file has to run.
type company int

const (
	alone company = iota
	restOfScript
	movedAside
)

// findTool needs no git process in a primary checkout, and no PATH.
const findTool = `trace_git=.git; [ -d .git ] || trace_git=$(git rev-parse --git-common-dir 2>/dev/null) || :
trace_hook=; trace_file=$trace_git/chainloop-trace/private/clone/hook-path
[ ! -r "$trace_file" ] || IFS= read -r trace_hook <"$trace_file" || :
[ -x "$trace_hook" ] || trace_hook=$(command -v trace-hook) || exit "$trace_status"
`

// notePick runs what trace-hook left for the picks of a rebase, which may end the hook.
const notePick = `trace_file=${GIT_DIR:-.git}/rebase-merge/trace-pick.sh; [ ! -r "$trace_file" ] || . "$trace_file"
`

func block(hook string, with company) string {
	var text strings.Builder
	text.WriteString(blockStart)
	if with == restOfScript {
		// A script may start itself again, as husky 8 does with sh -e.
		text.WriteString(`case ${TRACE_HOOK_INNER-} in "$0" | "$0:$$" | "$0:$PPID") ;; *)` + "\n")
	}
	text.WriteString("trace_status=0\n")
	feed := ""
	if with != alone && hook == "pre-push" {
		text.WriteString("trace_input=$(cat; echo .)\n")
		feed = `printf %s "${trace_input%.}" | `
	}
	switch with {
	case restOfScript:
		text.WriteString(feed + `TRACE_HOOK_INNER=$0 "$0" "$@" || trace_status=$?` + "\n")
	case movedAside:
		text.WriteString(`trace_before=${0%/*}/` + asideDir + "/" + hook + `; [ -x "$trace_before" ] || trace_before=${0%/*}/` + hook + asideSuffix + "\n")
		text.WriteString(`[ ! -x "$trace_before" ] || ` + feed + `"$trace_before" "$@" || trace_status=$?` + "\n")
	}
	if with != alone && !strings.HasPrefix(hook, "post-") {
		text.WriteString(`[ "$trace_status" = 0 ] || exit "$trace_status"` + "\n")
	}
	if hook == "post-commit" {
		text.WriteString(notePick)
	}
	text.WriteString(findTool + feed + `"$trace_hook" git ` + hook + ` "$@"`)
	if hook == "pre-push" {
		// Only status 1 is a deliberate refusal; a crash must not block the push.
		text.WriteString(` || [ $? != 1 ] || exit 1` + "\n")
	} else {
		text.WriteString(" || :\n")
	}
	text.WriteString(`exit "$trace_status"` + "\n")
	if with == restOfScript {
		text.WriteString(`esac; export TRACE_HOOK_INNER="$0:$$"` + "\n")
	}
	return text.String() + blockEnd
}

// withBlock returns a shell script with the current block after its first line.
func withBlock(script []byte, hook string, with company) []byte {
	first, rest, _ := bytes.Cut(withoutBlock(script), []byte("\n"))
	return slices.Concat(first, []byte("\n"+block(hook, with)), rest)
}

func withoutBlock(script []byte) []byte {
	before, inside, _ := bytes.Cut(script, []byte(blockStart))
	_, after, closed := bytes.Cut(inside, []byte(blockEnd))
	if !closed {
		return script
	}
	return slices.Concat(before, after)
}

func hasBlock(script []byte) bool { return len(withoutBlock(script)) < len(script) }

// isShellScript reports whether the first line names a POSIX shell.
func isShellScript(script []byte) bool {
	first, _, complete := strings.Cut(string(script[:min(len(script), 256)]), "\n")
	line, ok := strings.CutPrefix(first, "#!")
	words := strings.Fields(line)
	if len(words) > 1 && path.Base(words[0]) == "env" {
		words = words[1:]
	}
	return ok && complete && !strings.HasSuffix(first, "\r") && len(words) > 0 &&
		slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh"}, path.Base(words[0]))
}
