package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/gittest"
)

func TestCommand(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Write("src/a.py", "a = 1\n")
	repo.Commit("Start")
	const unknown = `{"start":1,"end":1,"owner":"unknown"`
	noGit := repo.Env.With("PATH=")
	for _, c := range []struct {
		dir, args string
		env       tracecore.Env
		status    int
		want      string
	}{
		{"src", "blame a.py", repo.Env, 0, unknown},
		{"src", "blame HEAD a.py", noGit, 0, unknown},
		{".", "blame nowhere src/a.py", repo.Env, 1, "is not a commit"},
		{".", "blame ../a.py", repo.Env, 1, "outside"},
		{".", "", repo.Env, 1, "input is empty"},
		{".", "blame", repo.Env, 2, "Usage"},
		{".", "--help", repo.Env, 0, "Examples"},
	} {
		var out strings.Builder
		status := command{repo.Path(c.dir), c.env, strings.NewReader(""), &out, &out}.run(t.Context(), strings.Fields(c.args))
		assert.Equal(t, c.status, status, c.args)
		assert.Contains(t, out.String(), c.want, c.args)
	}
}
