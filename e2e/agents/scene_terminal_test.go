//go:build agents

package agents

import (
	"encoding/json"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/agents/internal/stored"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// terminal is the scene that a person watches. It starts with a control plane
// and an expired login, and ends with local storage.
type terminal struct {
	screen  string
	session string
	uploads []string
}

func (s *stage) terminal(t *testing.T) terminal { return scene(t, s, "terminal", playTerminal) }

func playTerminal(w tools.World, agent driver.Agent) terminal {
	plane := newControlPlane(w)
	d := agent.In(plane.world)
	w = d.World
	w.Must("trace", "init", agent.Flag, "--project", "greeter", "--org", "acme")
	w.Commit("Record sessions")
	d.Trust()
	plane.expire()

	// Git's own output is dropped, so that only a hook can bring the news to the screen.
	const push = "git add -A && git commit -qm Work && git push -q >/dev/null 2>&1"
	var n terminal
	// A person needs a moment to read, and a new message can replace the last.
	pause := model.Meanwhile(driver.Glance)
	outcome := d.Watch(driver.Turn{Prompt: "Work and push.", Steps: []model.Step{
		pause,
		model.Meanwhile(plane.logIn),
		model.Write("first.txt", written("ai", "first", "one")),
		model.Shell(push),
		pause,
		model.Meanwhile(func() { w.Must("trace", "init", "--local") }),
		model.Write("second.txt", written("ai", "second", "one")),
		model.Shell(push),
	}})
	n.screen, n.uploads = outcome.Shown, plane.attested()
	if agent.Replayed || agent.Relays {
		// The model is asked to pass messages on.
		n.screen = outcome.Told()
	}
	sessions := storedSessions(w)
	require.Len(w.T, sessions, 1)
	n.session = sessions[0]
	return n
}

func checkWelcome(t *testing.T, s *stage) {
	screen := s.terminal(t).screen
	holds(t, screen, "Trace is recording this session", "the screen")
	holds(t, screen, `"greeter"`, "the screen")
}

func checkLoginWarning(t *testing.T, s *stage) {
	holds(t, s.terminal(t).screen, "Sessions will not be uploaded", "the screen")
}

func checkPushNote(t *testing.T, s *stage) {
	screen := s.terminal(t).screen
	// The parts are short, because a narrow box breaks lines.
	for _, part := range []string{"uploaded 1", "https://", "stored the evidence", "sessions/"} {
		holds(t, screen, part, "the screen")
	}
}

func checkUpload(t *testing.T, s *stage) {
	n := s.terminal(t)
	require.Len(t, n.uploads, 1, "only the first push goes to the control plane")
	var document struct{ Data stored.Document }
	require.NoError(t, json.Unmarshal([]byte(n.uploads[0]), &document))
	assert.Equal(t, []string{s.Name, n.session}, []string{document.Data.Agent.Name, document.Data.Session.ID})
	assert.Equal(t, 1, document.Data.File("first.txt").AIAdded)
}
