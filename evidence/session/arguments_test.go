package session

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/tracecore/agent"
)

func TestArgumentsOfEachAgentsCalls(t *testing.T) {
	t.Parallel()
	for input, want := range map[string]Arguments{
		`{"command":"go test","description":"Test"}`:        {Command: "go test"},
		`{"cmd":["git","status"]}`:                          {Command: "git\nstatus"},
		`{"filePath":"a.go","content":"x"}`:                 {Paths: []string{"a.go"}},
		`"*** Add File: a.go\n+x\n*** Update File: b.go\n"`: {Paths: []string{"a.go", "b.go"}},
	} {
		assert.Equal(t, want, ArgumentsOf(agent.Block{Name: "apply_patch", Input: json.RawMessage(input)}), input)
	}
}

func TestRelativeDropsOnlyTheAuthorsCheckout(t *testing.T) {
	t.Parallel()
	s := converse(calls("main", "1", "Write", `{"file_path":"/home/dev/app/src/a.go"}`))
	assert.Equal(t, `cd . && cat "src/a.go" /home/dev/apple /mnt/home/dev/app/b`,
		s.Relative("a.go", "src/a.go")(`cd /home/dev/app && cat "/home/dev/app/src/a.go" /home/dev/apple /mnt/home/dev/app/b`))
	s.WorkDir = "/home/dev/app/src"
	assert.Equal(t, "a.go", s.Relative()("/home/dev/app/src/a.go"))

	windows := converse(calls("main", "1", "Write", `{"file_path":"C:\\app\\src\\a.go"}`))
	assert.Equal(t, `src\a.go`, windows.Relative("src/a.go")(`C:\app\src\a.go`))
	assert.Equal(t, `C:\app`, windows.Relative()(`C:\app`))
}

func TestPointersGetTheirSpecsNames(t *testing.T) {
	t.Parallel()
	s := Session{Specs: []Spec{{Spec: evidence.Spec{Kind: "ticket", Title: "Retry", Digest: "sha256:1"}}}}
	named, specs := s.NamePointers([]byte(`{"chainloop.replaced":{"type":"chainloop.replaced","digest":"sha256:1"},` +
		`"chainloop.replaced.old":{"type":"chainloop.replaced","material":"gone"}}`))
	assert.JSONEq(t, `{"content":"[ticket: Retry]","old":"[a spec that is not in this session]"}`, string(named))
	assert.Equal(t, []int{0}, specs)
}

func TestAPlanMayBeOnlyInItsCallsResult(t *testing.T) {
	t.Parallel()
	s := converse(says("main", "Plan it"), calls("main", "p", "ExitPlanMode", `{}`), answers("p", "Approved: use a map", false), calls("main", "w", "Write", `{}`))
	origin, _ := s.Origin("w", "", "")
	assert.Equal(t, Plan{Text: "Approved: use a map", Message: 1}, origin.Plan)
}

func TestANoteStandsAtItsCallOrElseAtItsTime(t *testing.T) {
	t.Parallel()
	s := converse(says("main", "Go"), calls("main", "1", "Bash", `{}`), calls("main", "2", "Bash", `{}`), replies("Done"))
	late := s.Messages[2].Timestamp.Add(time.Millisecond)
	s.Notes = []collect.Note{{Call: "1", Time: late}, {Call: "from-a-hook", Time: late}}
	assert.Equal(t, map[int][]collect.Note{1: s.Notes[:1], 2: s.Notes[1:]}, s.NotesByMessage())
}
