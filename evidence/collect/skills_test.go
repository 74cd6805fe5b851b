package collect

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/agent"
)

// useSkills gives each folder a definition, and the transcript a use of it.
func (w world) useSkills(dirs ...string) {
	var uses []string
	for _, dir := range dirs {
		w.Write(dir+"/SKILL.md", "the steps")
		uses = append(uses, fmt.Sprintf(`{"Dir":%q}`, w.Path(dir)))
	}
	w.Write("../log.jsonl", `{"Skills":[`+strings.Join(uses, ",")+"]}\n")
}

func TestALargeSkillKeepsOnlyItsDefinition(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		files int
		size  int64
	}{"one file": {1, maxFile + 1}, "the folder": {6, 9 << 20}, "the count": {maxSkillFiles, 0}} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.useSkills("skill")
			for i := range c.files {
				w.Write(fmt.Sprint("skill/part", i), "")
				require.NoError(t, os.Truncate(w.Path(fmt.Sprint("skill/part", i)), c.size))
			}
			w.expect("the steps", `"definition_only":true`, "only its SKILL.md", "!part0")
		})
	}
}

func TestAProjectIsNotASkill(t *testing.T) {
	w := start(t)
	w.useSkills(".")
	w.Write("source.go", "private code")
	w.expect("the steps", "!private code")
}

func TestTheNumberOfSkillsIsLimited(t *testing.T) {
	w := start(t)
	var dirs []string
	for i := range maxSkills + 2 {
		dirs = append(dirs, fmt.Sprint("skills/s", 10+i))
	}
	w.useSkills(dirs...)
	w.expect(`"title":"s34"`, `!"title":"s35"`, "2 more were left out")
}

func TestASkillThatIsReadIsCopiedAtOnce(t *testing.T) {
	w := start(t)
	w.useSkills("skill", "gone")
	w.Write("skill/tool.bin", "\xff\x00\x01\x02\x03readable words\x00")
	w.Write("skill/old.txt", "caf\xe9")
	_, err := w.Observe(t.Context(), agent.Event{Kind: agent.BeforeTool, Call: agent.Call{Kind: agent.ReadCall, Path: w.Path("skill/SKILL.md")}})
	require.NoError(t, err)
	w.Sh("rm -r skill gone")
	w.expect("the steps", `"readable":"readable words\n"`, "café", `\"gone\" was left out`, "!may differ")
}

func TestSkillSource(t *testing.T) {
	w := start(t)
	home := t.TempDir()
	w.Workspace.Env = w.Workspace.Env.With("HOME="+home, "USERPROFILE="+home)
	for dir, want := range map[string]string{"skills/a": "user", "plugins/p/skills/a": "plugin", "../a": "unknown"} {
		assert.Equal(t, want, w.skillSource(filepath.Join(home, dir)))
	}
}
