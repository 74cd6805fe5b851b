package hook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/brief/stack"
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	// defaultWait is the longest that both hooks of a commit hold a person up.
	defaultWait  = 2 * time.Second
	waitVariable = "TRACE_COMMIT_WAIT"
	// finishCommand records in the background what a hook could not.
	finishCommand = "finish"
	finishLimit   = 30 * time.Minute
)

func commitWait(c console.Console) time.Duration {
	wait, err := time.ParseDuration(c.Env.Get(waitVariable))
	if err != nil {
		return defaultWait
	}
	return wait
}

// spentPath is where a slow commit-msg hook leaves its time, for post-commit to subtract.
func spentPath(w workspace.Workspace) string {
	return w.Private("attribution", "spent-"+filepath.Base(w.GitDir))
}

func commitMsg(ctx context.Context, c console.Console, w workspace.Workspace, messageFile string) error {
	wait := commitWait(c)
	began := time.Now()
	err := within(ctx, wait, func(ctx context.Context) error {
		return errors.Join(prepare(ctx, c, w), attribution.CommitMsg(ctx, w, messageFile))
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the commit's sessions were not found within %v, so its message may name none; its record is not affected", wait)
	}
	if spent := time.Since(began); spent > wait/20 {
		err = errors.Join(err, files.WriteAtomic(spentPath(w), []byte(spent.String()), files.PrivateFile))
	}
	return err
}

// postCommit leaves the record to the background if it cannot have it in time.
func postCommit(ctx context.Context, c console.Console, w workspace.Workspace) error {
	spent := takeSpent(w)
	left := commitWait(c) - spent
	more := make(chan bool, 1)
	began := time.Now()
	noteErr := within(ctx, max(left, defaultWait/10), func(ctx context.Context) error {
		goesOn, err := attribution.NoteCommit(ctx, w)
		more <- goesOn
		return err
	})
	if noteErr == nil && <-more {
		return attribution.Begin(ctx, w)
	}
	left -= time.Since(began)
	// A record takes no less time than a trailer.
	err := context.DeadlineExceeded
	if left > spent {
		err = within(ctx, left, func(ctx context.Context) error {
			return errors.Join(prepare(ctx, c, w), attribution.PostCommit(ctx, w))
		})
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, attribution.ErrBusy) {
		_, err = c.Background(w.Root, c.Program(), "git", finishCommand)
	} else if err == nil {
		saySplit(ctx, c, w)
	}
	return errors.Join(noteErr, err)
}

func takeSpent(w workspace.Workspace) time.Duration {
	text, err := os.ReadFile(spentPath(w))
	if err != nil {
		return 0
	}
	_ = os.Remove(spentPath(w)) // One that stays only sends work to the background.
	spent, _ := time.ParseDuration(string(text))
	return spent
}

func finish(ctx context.Context, c console.Console, w workspace.Workspace) error {
	return within(ctx, finishLimit, func(ctx context.Context) error {
		prepareErr := prepare(ctx, c, w)
		for {
			err := attribution.RecordMissed(ctx, w)
			if !errors.Is(err, attribution.ErrBusy) {
				return errors.Join(prepareErr, err)
			}
		}
	})
}

func prepare(ctx context.Context, c console.Console, w workspace.Workspace) error {
	console.TuneCollector()
	return errors.Join(attribution.Begin(ctx, w), recording.Checkpoint(ctx, w, c.Now))
}

// within returns in time even if work does not. Work is told to stop a little
// earlier, so that it can end its processes and finish a write.
func within(ctx context.Context, limit time.Duration, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit*8/10)
	defer cancel()
	done := make(chan error, 1)
	go func() {
		stack.Grow()
		done <- guarded(func() error { return work(ctx) })
	}()
	select {
	case err := <-done:
		return err
	case <-time.After(limit * 9 / 10):
		return context.DeadlineExceeded
	}
}
