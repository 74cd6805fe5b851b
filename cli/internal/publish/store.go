// Package publish turns recorded sessions into evidence sets, and sends on what the repository asks for.
package publish

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/redact"
	"github.com/trace/trace/tracecore/workspace"
)

// Redactor returns the redactor with the repository's extra rules.
func Redactor(w workspace.Workspace) (*redact.Redactor, error) {
	clone, err := w.Clone()
	if err != nil {
		return nil, err
	}
	return redact.New(redact.Options{Repository: w.Root, UnsafeAllowlists: clone.TrustAllowlists})
}

// Store writes one session's evidence set as of rev, through the same stages
// as the pipe of single tools. Redaction can be switched off only for a set that stays here.
func Store(ctx context.Context, w workspace.Workspace, id, rev string, local bool) error {
	session, err := recording.Session(w, id)
	if err != nil {
		return err
	}
	stages := []stage{
		func(_ io.Reader, out io.Writer) error { return session.WriteStream(ctx, out) },
		func(in io.Reader, out io.Writer) error { return attribution.Filter(ctx, w, rev, in, out) },
	}
	unredacted := local && evidence.RedactionOff(w.Env)
	if !unredacted {
		redactor, err := Redactor(w)
		if err != nil {
			return err
		}
		options := redact.CopyOptions{Format: redact.Stream, SpoolDir: w.SessionPath(id), CacheFile: w.SessionPath(id, "redaction.cache")}
		stages = append(stages, func(in io.Reader, out io.Writer) error {
			_, err := redactor.Copy(out, in, options)
			return err
		})
	}
	return pipe(append(stages, func(in io.Reader, _ io.Writer) error {
		return evidence.Assemble(ctx, in, w.EvidenceDir(id), evidence.Options{UnsafeAllowUnredacted: unredacted})
	}))
}

// Sign adds an envelope to a stored set, if the clone has a key.
func Sign(ctx context.Context, w workspace.Workspace, id string) error {
	clone, err := w.Clone()
	if err != nil || clone.SignKey == "" {
		return err
	}
	signer, err := sign.LoadSigner(clone.SignKey, w.Env)
	if err == nil {
		err = signer.SignSet(ctx, w.EvidenceDir(id))
	}
	if err != nil {
		return fmt.Errorf("the set is stored but not signed: %w", err)
	}
	return nil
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
