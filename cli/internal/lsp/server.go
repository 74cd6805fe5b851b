package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/trace/trace/cli/internal/view"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	// openConversation is a command that takes a [place].
	openConversation = "trace.conversation"
	// marksRequest takes a document's identifier and gives its marks, for an editor that draws its own.
	marksRequest = "trace/marks"
	// marksChanged tells such an editor to ask again.
	marksChanged = "trace/marksChanged"
)

// place is a line of a document, from 0.
type place struct {
	URI  uri.URI `json:"uri"`
	Line int     `json:"line"`
}

// server answers one message at a time, under its lock.
type server struct {
	protocol.UnimplementedServer
	// life ends with the server, while a request's context ends with its answer.
	life context.Context
	stop func()
	conn jsonrpc2.Conn

	lock  sync.Mutex
	shelf *shelf
	// refresh is the message that makes the editor ask for marks again, or "".
	refresh string
	// scratch holds the conversations that were opened.
	scratch string
}

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	var options struct{ OwnMarks bool }
	_ = json.Unmarshal(params.InitializationOptions, &options) // Most editors send none.
	if options.OwnMarks {
		s.refresh = marksChanged
	} else if refreshesHints(params.Capabilities) {
		s.refresh = protocol.MethodWorkspaceInlayHintRefresh
	}
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "trace", Version: protocol.NewOptional(tracecore.Version())},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:       &protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull)},
			HoverProvider:          protocol.Boolean(true),
			InlayHintProvider:      protocol.Boolean(!options.OwnMarks),
			CodeActionProvider:     protocol.Boolean(!options.OwnMarks),
			ExecuteCommandProvider: protocol.ExecuteCommandOptions{Commands: []string{openConversation}},
		},
	}, nil
}

func refreshesHints(editor protocol.ClientCapabilities) bool {
	if editor.Workspace == nil || editor.Workspace.InlayHint == nil {
		return false
	}
	supported := editor.Workspace.InlayHint.RefreshSupport
	return supported != nil && *supported
}

func (s *server) Shutdown(context.Context) error { return nil }

func (s *server) Exit(context.Context) error {
	s.stop()
	return nil
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	s.shelf.put(params.TextDocument.URI, params.TextDocument.Text)
	return nil
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	for _, change := range params.ContentChanges {
		if whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument); ok {
			s.shelf.put(params.TextDocument.URI, whole.Text)
		}
	}
	return nil
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	s.shelf.remove(params.TextDocument.URI)
	return nil
}

func (s *server) Hover(_ context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	line, found := s.shelf.explain(place{params.TextDocument.URI, int(params.Position.Line)})
	if !found {
		return nil, nil
	}
	return &protocol.Hover{Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: hoverText(line)}}, nil
}

func (s *server) InlayHint(_ context.Context, params *protocol.InlayHintParams) ([]protocol.InlayHint, error) {
	hints := []protocol.InlayHint{}
	for _, m := range s.shelf.marks(params.TextDocument.URI) {
		if m.End < int(params.Range.Start.Line) || m.Start > int(params.Range.End.Line) {
			continue
		}
		position := protocol.Position{Line: uint32(m.Start), Character: uint32(m.width)}
		hints = append(hints, protocol.InlayHint{Position: position, Label: protocol.String(m.label()), PaddingLeft: new(true)})
	}
	return hints, nil
}

func (s *server) CodeAction(_ context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	at := place{params.TextDocument.URI, int(params.Range.Start.Line)}
	for _, m := range s.shelf.marks(at.URI) {
		if m.Start <= at.Line && at.Line <= m.End && len(params.Context.Only) == 0 {
			argument, err := json.Marshal(at)
			open := &protocol.Command{Title: "Open the conversation behind this line", Command: openConversation, Arguments: []protocol.LSPAny{argument}}
			return []protocol.CommandOrCodeAction{open}, err
		}
	}
	return nil, nil
}

func (s *server) ExecuteCommand(_ context.Context, params *protocol.ExecuteCommandParams) (protocol.LSPAny, error) {
	var at place
	if params.Command != openConversation || len(params.Arguments) != 1 || json.Unmarshal(params.Arguments[0], &at) != nil {
		return nil, fmt.Errorf("%w: the only command is %s, with one argument that has uri and line", jsonrpc2.ErrInvalidParams, openConversation)
	}
	line, _ := s.shelf.explain(at)
	if line.Conversation == nil {
		return nil, errors.New(cmp.Or(line.Note, "No recorded session wrote this line."))
	}
	if s.scratch == "" {
		scratch, err := os.MkdirTemp("", "trace-lsp-")
		if err != nil {
			return nil, err
		}
		s.scratch = scratch
	}
	call := ""
	if line.ToolCall != nil {
		call = line.ToolCall.ID
	}
	text, callLine := view.Conversation(line.Conversation, call)
	path := filepath.Join(s.scratch, workspace.SafeName(line.Session)+".txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return nil, err
	}
	start := protocol.Position{Line: uint32(callLine)}
	shown := protocol.ShowDocumentParams{URI: uri.File(path), TakeFocus: new(true), Selection: &protocol.Range{Start: start, End: start}}
	s.ask(protocol.MethodWindowShowDocument, &shown)
	return protocol.Marshal(&shown)
}

// Request serves the methods that are not in the protocol.
func (s *server) Request(_ context.Context, method string, params any) (any, error) {
	if method != marksRequest {
		return nil, jsonrpc2.ErrMethodNotFound
	}
	var document place
	raw, _ := params.(protocol.LSPAny)
	if err := json.Unmarshal(raw, &document); err != nil {
		return nil, fmt.Errorf("%w: %w", jsonrpc2.ErrInvalidParams, err)
	}
	return s.shelf.marks(document.URI), nil
}

// announceChanges tells the editor of a commit or a change of branch, which leave its buffers as they are.
func (s *server) announceChanges() {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.refresh == "" || !s.shelf.changed() {
		return
	}
	if s.refresh == marksChanged {
		_ = s.conn.Notify(s.life, marksChanged, struct{}{}) // The connection reports its own end.
	} else {
		s.ask(s.refresh, nil)
	}
}

// ask does not wait for the editor's answer, which could not be read meanwhile.
func (s *server) ask(method string, params any) {
	go func() { _, _ = s.conn.Call(s.life, method, params, nil) }()
}
