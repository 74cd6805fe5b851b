package views

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/e2e/internal/fakeclaude"
)

func TestWhyShowsTheRequestAndThePlanBehindAYes(t *testing.T) {
	t.Parallel()
	w := recording(t)
	session := fakeclaude.Start(w, "Make uploads survive a restart")
	session.Say("I would keep a queue on disk.")
	session.Prompt("yes")
	call := session.Write("queue.py", code("queue", 3))
	session.Say("The queue is in place.")
	commit := w.Commit("Add a queue")

	assert.Regexp(t, `(?s)Request.*survive a restart.*Approved plan.*queue on disk.*Prompt.*yes.*Call Write.*Reply.*in place`, w.Must("trace", "why", "queue.py:2").Stdout)

	type said struct{ Text string }
	type answer struct {
		Line                         int
		Owner, Commit, Call          string
		Request, Plan, Prompt, Reply said
	}
	assert.Equal(t, answer{
		Line: 2, Owner: "ai", Commit: commit, Call: call.ID,
		Request: said{"Make uploads survive a restart"}, Plan: said{"I would keep a queue on disk."}, Prompt: said{"yes"}, Reply: said{"The queue is in place."},
	}, decode[answer](t, w.Must("trace", "why", "--json", "queue.py:2").Stdout))
}
