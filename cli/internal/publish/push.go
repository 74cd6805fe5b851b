package publish

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/faultlog"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	// pushLimit is the longest that a push waits for us.
	pushLimit = 10 * time.Minute
	// memoryGoal makes the collector work harder before a session with very long lines doubles the heap.
	memoryGoal = 128 << 20
)

// PrePush is the work of git's pre-push hook. It exits with 1 if evidence was not stored or uploaded.
func PrePush() console.Command {
	return console.Command{
		Name:    "pre-push",
		Summary: "Store the evidence of a push; git's pre-push hook starts this",
		Usage:   "REMOTE [URL] < updates",
		Example: "git push",
		Define:  func(*pflag.FlagSet) console.Action { return prePush },
	}
}

func prePush(ctx context.Context, c console.Console, args []string) error {
	if len(args) == 0 {
		return console.Usagef("name the remote")
	}
	ctx, cancel := context.WithTimeout(ctx, pushLimit)
	defer cancel()
	w, err := c.Workspace(ctx)
	if err != nil || !w.Config.Enabled() {
		return err
	}
	job := &Job{Console: c, Workspace: w}
	job.Warn(recording.Checkpoint(ctx, c, w))
	push, err := attribution.PrePush(ctx, w, args[0], c.Stdin)
	job.fail(err)
	for _, warning := range push.Warnings {
		job.say("warning: %s", warning)
	}
	local := w.Config.Storage == config.Local
	for _, session := range push.Sessions {
		job.Store(ctx, session.ID, session.Rev, local)
	}
	if !local {
		job.Upload(ctx, w.Config)
	}
	job.leaveNotices()
	job.Prune(ctx)
	return job.Result()
}

// Job is the storing and sending for one push or one wrapped run. It tells the
// user of each step, and goes on after a failure.
type Job struct {
	Console   console.Console
	Workspace workspace.Workspace

	stored []string
	said   []string
	failed bool
}

// Store assembles and signs one session's set. A session that another clone recorded is skipped.
func (j *Job) Store(ctx context.Context, id, rev string, local bool) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(memoryGoal))
	err := Store(ctx, j.Workspace, id, rev, local)
	if errors.Is(err, recording.ErrUnknownSession) {
		return
	}
	if err != nil {
		j.fail(fmt.Errorf("the evidence of session %s was not stored: %w", id, err))
		return
	}
	j.stored = append(j.stored, id)
	j.say("stored the evidence of session %s in %s", id, j.Workspace.EvidenceDir(id))
	j.fail(Sign(ctx, j.Workspace, id))
}

// Prune deletes state that is past its time.
func (j *Job) Prune(ctx context.Context) {
	w, now := j.Workspace, j.Console.Now()
	if w.InGit() {
		j.Warn(attribution.Prune(ctx, w, now))
	}
	_, err := collect.Prune(w, now, func(string) bool { return false })
	j.Warn(err)
}

// Result is exit status 1 if a step failed, or nil.
func (j *Job) Result() error {
	if j.failed {
		return console.Exit(1)
	}
	return nil
}

func (j *Job) say(format string, args ...any) {
	line := "Trace: " + fmt.Sprintf(format, args...)
	j.said = append(j.said, line)
	j.Console.Say("%s", line)
}

// Warn tells the user of a failure that costs no evidence, and logs it.
func (j *Job) Warn(err error) {
	if err != nil {
		j.say("warning: %v", err)
		faultlog.Add(j.Workspace, j.Console.Now(), "storing evidence", err)
	}
}

func (j *Job) fail(err error) {
	j.failed = j.failed || err != nil
	j.Warn(err)
}

// leaveNotices repeats what was said to the session whose shell ran the push.
// Where no variable names one, any of the pushed sessions may be it.
func (j *Job) leaveNotices() {
	sessions := j.stored
	if id := recording.Origin(j.Console.Env).Session; id != "" {
		if _, err := j.Workspace.Session(id); err == nil {
			sessions = []string{id}
		}
	}
	for _, id := range sessions {
		if len(j.said) > 0 {
			j.Warn(recording.LeaveNotice(j.Workspace, id, strings.Join(j.said, "\n")))
		}
	}
}
