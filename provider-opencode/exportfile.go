package opencode

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// addExport walks {info, messages} one message at a time. What comes before a fault is kept.
func (x *index) addExport(ctx context.Context, file *os.File) error {
	start := make([]byte, 12)
	n, _ := file.ReadAt(start, 0) // A short file fails below.
	skipped := int64(n - len(files.TrimBOM(start[:n])))
	body := io.NewSectionReader(file, skipped, 1<<62)
	export := exportReader{body: body, decoder: json.NewDecoder(body)}
	err := export.walk(ctx)
	if len(export.messages) == 0 && !export.info.IsObject() {
		return cmp.Or(err, errors.New("no session"))
	}
	id := cmp.Or(export.info.Get("id").Str, x.root)
	x.root = cmp.Or(x.root, id)
	x.started = append(x.started, export.started...)
	session := x.session(id)
	session.exported = err == nil
	if export.info.Get("time.updated").Int() >= session.info.Get("time.updated").Int() {
		session.info = export.info
	}
	for _, found := range export.messages {
		session.add(found.message, place{span: found.span})
	}
	return err
}

type exportReader struct {
	body     io.ReaderAt
	decoder  *json.Decoder
	info     gjson.Result
	messages []exportedMessage
	started  []startedChild
}

type exportedMessage struct {
	message // without its content
	span    native.Span
}

func (e *exportReader) walk(ctx context.Context) error {
	if err := e.expect('{'); err != nil {
		return err
	}
	for e.decoder.More() {
		key, err := e.decoder.Token()
		if err != nil {
			return err
		}
		if key == "messages" {
			err = e.walkMessages(ctx)
		} else {
			var value json.RawMessage
			if err = e.decoder.Decode(&value); key == "info" {
				e.info, _ = native.Parse(value)
			}
		}
		if err != nil {
			return err
		}
	}
	return e.expect('}')
}

func (e *exportReader) walkMessages(ctx context.Context) error {
	if err := e.expect('['); err != nil {
		return err
	}
	var value json.RawMessage
	for e.decoder.More() {
		if err := cmp.Or(ctx.Err(), e.decoder.Decode(&value)); err != nil {
			return err
		}
		if raw := gjson.ParseBytes(value); raw.IsObject() {
			m := parseMessage(raw)
			end := e.decoder.InputOffset()
			e.started = append(e.started, m.started()...)
			e.messages = append(e.messages, exportedMessage{
				message: message{id: strings.Clone(m.id), kind: strings.Clone(m.kind), at: m.at, completed: m.completed},
				span:    native.Span{File: e.body, Start: end - int64(len(value)), End: end},
			})
		}
	}
	return e.expect(']')
}

func (e *exportReader) expect(delimiter json.Delim) error {
	token, err := e.decoder.Token()
	if err == nil && token != delimiter {
		return fmt.Errorf("expected %v", delimiter)
	}
	return err
}
