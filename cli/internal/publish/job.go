package publish

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/faultlog"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/tracecore/workspace"
)

// memoryGoal makes the collector work harder before a session with very long lines doubles the heap.
const memoryGoal = 128 << 20

const prefix = "Trace: "

// Job is the storing and sending for one push or one wrapped run. It tells the
// user of each step, and goes on after a failure.
type Job struct {
	Console   console.Console
	Workspace workspace.Workspace

	summary *summary // set for a push

	stored []string
	said   []string
	failed bool

	key      *sign.Signer
	keyTried bool
}

// Store assembles and signs one session's set, and reports whether that leaves
// nothing to store. A session that was forgotten, or that another clone recorded, is skipped.
func (j *Job) Store(ctx context.Context, id, rev string, local bool) bool {
	if j.Workspace.Withheld(id) == workspace.Forgotten {
		return true
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(memoryGoal))
	err := store(ctx, j.Workspace, id, rev, local)
	if errors.Is(err, recording.ErrUnknownSession) {
		return true
	}
	if err != nil {
		j.fail(fmt.Errorf("the evidence of session %s was not stored: %w", id, err))
		return false
	}
	j.stored = append(j.stored, id)
	if j.summary == nil {
		j.say("stored the evidence of session %s in %s", id, j.Workspace.EvidenceDir(id))
	}
	if signer := j.signer(); signer != nil {
		if err := signer.SignSet(ctx, j.Workspace.EvidenceDir(id)); err != nil {
			j.fail(fmt.Errorf("the set is stored but not signed: %w", err))
		}
	}
	return true
}

// signer returns the clone's key, or nil if it has none or the key does not load.
func (j *Job) signer() *sign.Signer {
	if j.keyTried {
		return j.key
	}
	j.keyTried = true
	clone, err := j.Workspace.Clone()
	if err == nil && clone.SignKey != "" {
		j.key, err = sign.LoadSigner(clone.SignKey, j.Workspace.Env)
	}
	if err != nil {
		j.fail(fmt.Errorf("nothing is signed: %w; %s", err, resendHint))
	}
	return j.key
}

// Result is exit status 1 if a step failed, or nil.
func (j *Job) Result() error {
	if j.failed {
		return console.Exit(1)
	}
	return nil
}

func (j *Job) say(format string, args ...any) {
	line := prefix + fmt.Sprintf(format, args...)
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
