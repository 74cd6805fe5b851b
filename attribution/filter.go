package attribution

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/trace/trace/attribution/internal/contribution"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/stream"
	"github.com/trace/trace/tracecore/workspace"
)

// Filter copies a session stream, and adds the git record for a revision ("" is
// HEAD) and what the session contributed up to it. Outside git it only copies.
func Filter(ctx context.Context, ws workspace.Workspace, rev string, in io.Reader, out io.Writer) error {
	reader, err := stream.NewReader(in)
	if err != nil {
		return err
	}
	writer := stream.NewWriter(out)
	for {
		next, err := reader.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case ws.InGit() && next.Type == stream.ChangesType:
		case ws.InGit() && next.Type == stream.EndType:
			// Only the end of the input shows that the stream is whole.
			_, err = reader.Next()
			if errors.Is(err, io.EOF) {
				return describe(ctx, ws, cmp.Or(rev, "HEAD"), reader.Header.Session, writer)
			}
		default:
			err = writer.Copy(next)
		}
		if err != nil {
			return err
		}
	}
}

// describe ends the stream. Its end record has no stamp, since what it adds is not redacted.
func describe(ctx context.Context, ws workspace.Workspace, rev, session string, writer *stream.Writer) error {
	described, err := stream.DescribeGit(ctx, ws.Git(), rev)
	if err != nil {
		return err
	}
	r := Open(ws)
	defer r.Close()
	var changes stream.Changes
	var unknown int
	err = r.read(ctx, func(v *view) (err error) {
		tip := &objects.Commit{}
		if described.Head != nil {
			if tip, err = v.Objects.Commit(ctx, described.Head.ID); err != nil {
				return err
			}
		}
		id := record.NewOwner(session, "", "", "").Session
		changes, unknown, err = contribution.Of(ctx, v.History, id, tip, v.clone.Generated(ctx, id))
		return err
	})
	if err != nil {
		return err
	}
	err = errors.Join(writer.Write(stream.GitType, described), writer.Write(stream.ChangesType, changes))
	if unknown > 0 {
		text := fmt.Sprintf("lines of unknown owner in this session's commits, counted as neither AI nor human: %d", unknown)
		err = errors.Join(err, writer.Write(stream.WarningType, stream.Warning{Text: text}))
	}
	if len(r.Warnings()) > 0 {
		err = errors.Join(err, writer.Write(stream.WarningType, stream.Warning{Text: "some commit records or git objects could not be read, so line counts may be too low"}))
	}
	return errors.Join(err, writer.Write(stream.EndType, stream.End{}))
}
