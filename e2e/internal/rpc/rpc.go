// Package rpc talks JSON-RPC to trace lsp and trace mcp, without the libraries that they use.
package rpc

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"net/url"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/tools"
)

// Object is a JSON object.
type Object = map[string]any

// Client is the other end of a server's stdin and stdout.
type Client struct {
	t      testing.TB
	in     io.Writer
	out    *bufio.Reader
	framed bool
	lastID int
}

// Message is anything that a server sends.
type Message struct {
	ID, Params, Result, Error json.RawMessage
	Method                    string
}

// Start runs trace lsp or trace mcp, and initializes it. It must end well when its input does.
func Start(w tools.World, command string, initialize Object) *Client {
	cmd := w.Command(context.Background(), "trace", command)
	in, err := cmd.StdinPipe()
	require.NoError(w.T, err)
	out, err := cmd.StdoutPipe()
	require.NoError(w.T, err)
	require.NoError(w.T, cmd.Start())
	w.T.Cleanup(func() {
		require.NoError(w.T, in.Close())
		require.NoError(w.T, cmd.Wait())
	})
	c := &Client{t: w.T, in: in, out: bufio.NewReader(out), framed: command == "lsp"}
	require.Empty(w.T, string(c.Call("initialize", initialize).Error))
	if c.framed {
		c.Notify("initialized", Object{})
	} else {
		c.Notify("notifications/initialized", Object{})
	}
	return c
}

// Notify sends a message that has no answer.
func (c *Client) Notify(method string, params Object) {
	c.send(Object{"method": method, "params": params})
}

// Call sends a request and waits for its answer.
func (c *Client) Call(method string, params Object) Message {
	c.lastID++
	c.send(Object{"id": c.lastID, "method": method, "params": params})
	for {
		if m := c.Receive(); m.Method == "" && string(m.ID) == strconv.Itoa(c.lastID) {
			return m
		}
	}
}

func (c *Client) send(message Object) {
	message["jsonrpc"] = "2.0"
	data, err := json.Marshal(message)
	require.NoError(c.t, err)
	if c.framed {
		_, err = fmt.Fprintf(c.in, "Content-Length: %d\r\n\r\n%s", len(data), data)
	} else {
		_, err = fmt.Fprintf(c.in, "%s\n", data)
	}
	require.NoError(c.t, err)
}

// Receive waits for the next message.
func (c *Client) Receive() (m Message) {
	data, err := c.read()
	require.NoError(c.t, err, "the server stopped answering")
	require.NoError(c.t, json.Unmarshal(data, &m))
	return m
}

func (c *Client) read() ([]byte, error) {
	if !c.framed {
		return c.out.ReadBytes('\n')
	}
	header, err := textproto.NewReader(c.out).ReadMIMEHeader()
	if err != nil {
		return nil, err
	}
	size, err := strconv.Atoi(header.Get("Content-Length"))
	if err != nil {
		return nil, err
	}
	data := make([]byte, size)
	_, err = io.ReadFull(c.out, data)
	return data, err
}

// Open tells trace lsp of a document, and returns its address.
func (c *Client) Open(path, text string) string {
	address := (&url.URL{Scheme: "file", Path: path}).String()
	c.Notify("textDocument/didOpen", Object{"textDocument": Object{"uri": address, "languageId": "text", "version": 1, "text": text}})
	return address
}

// Hover returns what trace lsp says of a line, counting from 1.
func (c *Client) Hover(address string, line int) string {
	answer := c.Call("textDocument/hover", Object{"textDocument": Object{"uri": address}, "position": Object{"line": line - 1, "character": 0}})
	var hover struct{ Contents struct{ Value string } }
	require.NoError(c.t, json.Unmarshal(answer.Result, &hover), string(answer.Error))
	return hover.Contents.Value
}
