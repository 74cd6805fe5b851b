//go:build agents

package agents

import (
	"path/filepath"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/assert"
)

// checkWrappedRun has a scene to itself: trace run, in a repository that never opted in.
func checkWrappedRun(t *testing.T, s *stage) {
	d := s.In(tools.NewWorldIn(t, workspace(t, s.ID+"-wrapped"), tools.Bin(t)))
	w := d.World
	ownHookRan := addOwnHook(w, s.Agent)
	d.Trust()
	userSettings := filepath.Join(w.Home, s.Settings)
	project, own, user := fingerprint(w), w.Read(s.OwnHook.Path), w.Read(userSettings)

	outcome := d.Run(driver.Turn{Prompt: "Write one file.", Wrapper: []string{"trace", "run", "--local", "--"}, Steps: []model.Step{
		model.Write("once.txt", written("ai", "once", "one", "two")),
		// What is untouched in mid-run is also untouched after a kill.
		model.Meanwhile(func() {
			assert.Equal(t, own, w.Read(s.OwnHook.Path), "the project's settings in mid-run")
			assert.Equal(t, user, w.Read(userSettings), "the user's settings in mid-run")
		}),
	}})

	assert.Equal(t, project, fingerprint(w), "the project's settings and git hooks")
	assert.Equal(t, user, w.Read(userSettings), "the user's settings")
	assert.Equal(t, "?? once.txt", w.Git("status", "--porcelain", "--", ":!.opencode/.gitignore", ":!.kilo/.gitignore"))
	assert.True(t, ownHookRan(), "the user's own hook must still run")

	assert.Equal(t, []string{outcome.Session}, storedSessions(w))
	set := evidence(w, outcome.Session)
	assert.Equal(t, "generic", set.Session.Mode)
	assert.Equal(t, 2, set.Changes.GeneratedAdded)
	assertTokens(t, s.Agent, set, outcome.Requests)
}
