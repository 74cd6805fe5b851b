// Package lsp is `trace lsp`: it shows the owners of lines in any editor.
package lsp

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/spf13/pflag"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/trace/trace/cli/internal/console"
)

// Command is `trace lsp`.
func Command() console.Command {
	return console.Command{
		Name:    "lsp",
		Summary: "Serve owners and prompts to an editor, as a language server",
		Usage:   "[--stdio]",
		Details: "The editor starts it, and talks to it on stdin and stdout. A hover explains a\nline, inlay hints mark the AI ranges, and a code action opens the conversation.",
		Example: "trace lsp",
		Define: func(flags *pflag.FlagSet) console.Action {
			flags.Bool("stdio", true, "changes nothing: some editors pass it")
			return func(ctx context.Context, c console.Console, args []string) error {
				if err := console.NoArguments(args); err != nil {
					return err
				}
				return serve(ctx, c)
			}
		},
	}
}

func serve(ctx context.Context, c console.Console) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	conn := jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(stdio{c.Stdin, c.Stdout}), jsonrpc2.WithCodec(codec{}))
	s := &server{life: ctx, stop: stop, conn: conn, shelf: newShelf(ctx, c)}
	defer s.close()
	// The library's own server answers in any order, but a hover must see the edit before it.
	handle := protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)
	conn.Go(ctx, func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		s.lock.Lock()
		defer s.lock.Unlock()
		result, err := handle(ctx, request)
		if !request.IsCall() {
			return nil, nil // An error in a notification would end the connection.
		}
		return result, err
	})
	watch := time.NewTicker(time.Second)
	defer watch.Stop()
	for {
		select {
		case <-watch.C:
			s.announceChanges()
		case <-ctx.Done():
			return nil
		case <-conn.Done():
			if err := conn.Err(); !errors.Is(err, io.EOF) && ctx.Err() == nil {
				return err
			}
			return nil
		}
	}
}

func (s *server) close() {
	s.stop()
	s.lock.Lock()
	defer s.lock.Unlock()
	s.shelf.close()
	_ = os.RemoveAll(s.scratch) // The system clears what stays.
}

type stdio struct {
	io.Reader
	io.Writer
}

func (stdio) Close() error { return nil }

type codec struct{}

func (codec) Marshal(value any) ([]byte, error)      { return protocol.Marshal(value) }
func (codec) Unmarshal(data []byte, value any) error { return protocol.Unmarshal(data, value) }
