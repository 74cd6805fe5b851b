package collect

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/tracecore/agent"
)

func (w world) restore(name string) []byte {
	data, err := os.ReadFile("testdata/v1/" + name)
	require.NoError(w.T, err)
	require.NoError(w.T, os.WriteFile(w.path(name), data, 0o600))
	return data
}

// By age alone, the ticket would be the one too many.
func TestStoredCapturesOfVersion1(t *testing.T) {
	w := start(t)
	w.fire(agent.SessionStart)
	for i := range maxCaptures {
		w.Write(fmt.Sprint(specs, "old", i), "older")
	}
	w.Sh("touch -t 200001010000 " + specs + "old*")
	w.Write(specs+"ticket.md", "the ticket")
	w.expect("!the ticket", "1 more were left out")
	w.restore("captures.json")
	w.expect("the ticket", "1 more were left out")
}

func TestStoredSkillCursorOfVersion1(t *testing.T) {
	w := start(t)
	w.restore("skills.json")
	w.useSkills("before")
	searched := fmt.Sprintf("%-4095s\n", strings.TrimSpace(w.Read("../log.jsonl")))
	w.useSkills("after")
	w.Write("../log.jsonl", searched+"{}\n")
	w.fire(agent.TurnEnd)
	assert.NoDirExists(t, w.snapshotPath(w.Path("before")))
	w.Write("../log.jsonl", searched+fmt.Sprintf("{}\n{\"Skills\":[{\"Dir\":%q}]}\n", w.Path("after")))
	w.fire(agent.TurnEnd)
	assert.DirExists(t, w.snapshotPath(w.Path("after")))
}

func TestStoredSkillOfVersion1(t *testing.T) {
	w := start(t)
	w.useSkills("skill")
	w.Sh("rm -r skill")
	require.NoError(t, os.CopyFS(w.snapshotPath(w.Path("skill")), os.DirFS("testdata/v1/skill")))
	folder, err := w.readSnapshot(w.Path("skill"))
	require.NoError(t, err)
	file := skillFile{Path: "SKILL.md", Size: 10, Modified: time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC), Executable: true}
	assert.Equal(t, skillFolder{Version: 1, Taken: atTurnEnd, DefinitionOnly: true, Files: []skillFile{file}, dir: folder.dir}, folder)
	w.expect("the steps", `"definition_only":true`)
}

func TestStoredNotesOfVersion1(t *testing.T) {
	w := start(t)
	lines := strings.Split(strings.TrimSpace(string(w.restore(notesFile))), "\n")
	w.expect(append(lines, `"stream":"trace-notes"`, "!damaged")...)
	var first storedNote
	require.NoError(t, json.Unmarshal([]byte(lines[0]), &first))
	want := Note{Time: time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC), Kind: "hint", Lesson: "stash", Call: "call-1", Text: "Stash new files too."}
	assert.Equal(t, want, first.Note)
}
