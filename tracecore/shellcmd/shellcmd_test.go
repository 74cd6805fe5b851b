package shellcmd_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/tracecore/shellcmd"
)

func innermost(line string) string {
	all := shellcmd.Commands(line)
	return strings.Join(all[len(all)-1].Words, " ")
}

func TestACommandIsFoundBehindEachWrapper(t *testing.T) {
	t.Parallel()
	for _, wrapper := range []string{
		"command", "stdbuf -oL", "stdbuf -o L", "timeout -s KILL 5", "timeout --signal=KILL -k 1 5s", "env -C /tmp A=1",
		"env -i -u HOME", "setsid -f", "doas -u root", "sudo -Eu root --", "/usr/bin/nice -n 5", `\sudo nohup env nice setsid`,
		"xargs -n1", "uv run --with x", "time -p", "eval",
	} {
		assert.Equal(t, "git push --force", innermost(wrapper+" git push --force"), wrapper)
	}
	assert.Equal(t, "git push", innermost(`bash -o pipefail -lc "cd x && git push"`))
	assert.Equal(t, "command -v git", innermost("command -v git"))
	assert.Equal(t, "sh script.sh -c x", innermost("sh script.sh -c x"))
}

func TestUnwrapTellsTheFolderAndTheInput(t *testing.T) {
	t.Parallel()
	inner, _ := shellcmd.Unwrap(strings.Fields("env --chdir=sub make"))
	assert.Equal(t, shellcmd.Inner{Start: 2, Dir: "sub", DirWord: 1}, inner)
	inner, _ = shellcmd.Unwrap(strings.Fields("xargs -I {} rm {}"))
	assert.Equal(t, shellcmd.Inner{Start: 3, FromInput: true, Placeholder: "{}"}, inner)
	_, ok := shellcmd.Unwrap([]string{"./env", "make"})
	assert.False(t, ok)
}

func TestRedirectsAndBrokenLines(t *testing.T) {
	t.Parallel()
	want := []shellcmd.Command{{Words: []string{"echo", "a $B"}, Redirects: []string{">out", "2>&1"}}}
	assert.Equal(t, want, shellcmd.Commands(`echo "a $B" >out 2>&1`))
	assert.Equal(t, []shellcmd.Command{{Unparsed: "echo 'open"}}, shellcmd.Commands("echo 'open"))
}
