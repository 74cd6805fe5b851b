package publish

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/lessonscmd"
	"github.com/trace/trace/cli/internal/project"
	"github.com/trace/trace/team"
	"github.com/trace/trace/team/share"
)

// forecastLimit is the longest that a push waits to hear what the gate will say.
const forecastLimit = 3 * time.Second

// forecast warns of what will fail the gate, while the person can still mend it.
func (j *Job) forecast(ctx context.Context, commits []string) {
	const mostShown = 3
	ctx, cancel := context.WithTimeout(ctx, forecastLimit)
	defer cancel()
	problems, _ := team.Forecast(ctx, j.Workspace, commits, j.Console.Now()) // It is only advice, and trace doctor reports rules that do not load.
	for _, problem := range problems[:min(len(problems), mostShown)] {
		j.say("warning: this push will fail trace verify: %s", problem)
	}
	if more := len(problems) - mostShown; more > 0 {
		j.say("warning: trace verify names %d more", more)
	}
}

// takeBack applies the clone's retention, and finishes the forgetting that waited for a commit.
func (j *Job) takeBack(ctx context.Context) {
	w := j.Workspace
	_, err := team.Sweep(ctx, w, j.Console.Now())
	j.Warn(err)
	clone, _ := w.Clone() // Signing reports a file that does not open.
	if clone.RetentionDays <= 0 {
		return
	}
	source := project.Open(w, project.Options{Now: j.Console.Now})
	sessions, err := source.Sessions(ctx)
	j.Warn(errors.Join(err, source.Close()))
	expired, err := team.Expire(ctx, w, sessions, j.Console.Now())
	j.Warn(err)
	if len(expired) > 0 {
		_, err = lessonscmd.Forget(ctx, w, expired)
		j.Warn(err)
		j.done("forgot " + console.Count(len(expired), "session") + " older than " + console.Count(clone.RetentionDays, "day"))
	}
}

// withoutDeleted leaves out the sessions whose stored set someone has deleted, unless the push has new work of theirs to store.
func (j *Job) withoutDeleted(ctx context.Context, push attribution.Push) []attribution.PushedSession {
	return slices.DeleteFunc(push.Sessions, func(session attribution.PushedSession) bool {
		_, err := os.Stat(j.Workspace.EvidenceDir(session.ID))
		wasStored := readMemo(memoPath(j.Workspace, session.ID)).Document != ""
		if !wasStored || !errors.Is(err, fs.ErrNotExist) {
			return false
		}
		named := func(other attribution.PushedSession) bool { return other.ID == session.ID }
		return !slices.ContainsFunc(share.SessionsOf(ctx, j.Workspace, push.Commits), named)
	})
}
