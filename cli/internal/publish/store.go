// Package publish does Trace's part of a push.
package publish

import (
	"context"
	"errors"
	"io"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/cli/internal/redaction"
	"github.com/trace/trace/evidence"
	"github.com/trace/trace/redact"
	"github.com/trace/trace/tracecore/workspace"
)

// store writes one session's evidence set as of rev, through the same stages
// as the pipe of single tools. Redaction can be switched off only for a set that stays here.
func store(ctx context.Context, w workspace.Workspace, id, rev string, local bool) error {
	if local && evidence.RedactionOff(w.Env) {
		return assemble(ctx, w, id, rev, nil, evidence.Options{UnsafeAllowUnredacted: true})
	}
	path := memoPath(w, id)
	last := readMemo(path)
	var next memo
	copying := redact.CopyOptions{Format: redact.Stream, SpoolDir: w.SessionPath(id)}
	options := evidence.Options{Stored: func(digest string) {
		next.Document = digest
		next.save(path)
	}}
	copying.Settled = func(fingerprint string) error {
		next.Fingerprint = fingerprint
		if options.Earlier != nil && fingerprint != last.Fingerprint {
			return errRedactionChanged
		}
		return nil
	}
	if earlier, err := evidence.OpenEarlier(w.EvidenceDir(id), last.Document); err == nil {
		options.Earlier = earlier
		err = assemble(ctx, w, id, rev, &copying, options)
		_ = earlier.Close()
		if !errors.Is(err, errRedactionChanged) {
			return err
		}
	}
	// Only a whole stream uses the cache, which keeps just the lines of its last run.
	options.Earlier = nil
	copying.CacheFile = w.SessionPath(id, "redaction.cache")
	return assemble(ctx, w, id, rev, &copying, options)
}

func memoPath(w workspace.Workspace, id string) string { return w.SessionPath(id, "redaction.json") }

// assemble runs the stages once. Without redaction options, it leaves that stage out.
func assemble(ctx context.Context, w workspace.Workspace, id, rev string, copying *redact.CopyOptions, options evidence.Options) error {
	session, err := recording.Session(w, id)
	if err != nil {
		return err
	}
	stages := []stage{func(_ io.Reader, out io.Writer) error { return session.WriteStream(ctx, out) }}
	if options.Earlier != nil {
		stages = append(stages, options.Earlier.Shorten)
	}
	stages = append(stages, func(in io.Reader, out io.Writer) error { return attribution.Filter(ctx, w, rev, in, out) })
	if copying != nil {
		redactor, err := redaction.For(w)
		if err != nil {
			return err
		}
		stages = append(stages, func(in io.Reader, out io.Writer) error {
			_, err := redactor.Copy(out, in, *copying)
			return err
		})
	}
	return pipe(append(stages, func(in io.Reader, _ io.Writer) error {
		return evidence.Assemble(ctx, in, w.EvidenceDir(id), options)
	}))
}

type stage func(in io.Reader, out io.Writer) error

var errLaterStage = errors.New("a later stage has stopped")

// pipe runs the stages at once, each feeding the next, and returns the first cause of a failure.
func pipe(stages []stage) error {
	results := make([]chan error, len(stages))
	in, none := io.Pipe()
	_ = none.Close()
	for i, work := range stages {
		next, out := io.Pipe()
		results[i] = make(chan error, 1)
		go func(in *io.PipeReader) {
			err := work(in, out)
			_ = out.CloseWithError(err)
			_ = in.CloseWithError(errLaterStage)
			results[i] <- err
		}(in)
		in = next
	}
	var first error
	for _, result := range results {
		if err := <-result; err != nil && (first == nil || errors.Is(first, errLaterStage)) {
			first = err
		}
	}
	return first
}
