package native

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
)

// Writer emits converted messages and counts them.
type Writer struct {
	Summary *agent.Summary
	Emit    func(agent.Entry) error
}

// Message emits m on a stream, with the images that the user pasted into it.
func (w Writer) Message(stream string, m agent.Message, pasted ...agent.Image) error {
	m.Body.Role = m.Type
	if m.Body.Content == nil {
		m.Body.Content = agent.Blocks{}
	}
	for i, block := range m.Body.Content {
		m.Body.Content[i].Name = strings.Clone(block.Name) // It becomes a key of the tool counts.
	}
	w.Summary.Count(m)
	data, err := marshal(m)
	if err != nil {
		return err
	}
	return w.Emit(agent.Entry{Stream: stream, JSON: data, Pasted: pasted})
}

// marshal copies a one-line source event in as it is, because encoding/json would scan it slowly.
func marshal(m agent.Message) ([]byte, error) {
	source := m.SourceEvent
	if bytes.IndexByte(source, '\n') >= 0 || bytes.IndexByte(source, '\r') >= 0 || !valid(source) {
		return agent.Marshal(m)
	}
	m.SourceEvent = nil
	data, err := agent.Marshal(m)
	return slices.Concat(bytes.TrimSuffix(data, []byte("}")), []byte(`,"source_event":`), source, []byte("}")), err
}

// Text returns a text block, or none for "", which the viewer's schema refuses.
func Text(text string) agent.Blocks {
	if text == "" {
		return agent.Blocks{}
	}
	return agent.Blocks{{Type: agent.TextBlock, Text: text}}
}

// Input returns a tool's arguments as the object that a tool_use block needs.
// Text that is no JSON object goes under the key "input".
func Input(arguments string) json.RawMessage {
	if strings.TrimSpace(arguments) == "" {
		return json.RawMessage("{}")
	}
	if object, err := Parse([]byte(arguments)); err == nil {
		return json.RawMessage(object.Raw)
	}
	wrapped, _ := agent.Marshal(map[string]string{"input": arguments})
	return wrapped
}

// DataURL returns the media in a base64 data URL, or nil for any other URL.
func DataURL(url string) *agent.Media {
	header, data, _ := strings.Cut(url, ",")
	header, isData := strings.CutPrefix(header, "data:")
	header, isBase64 := strings.CutSuffix(header, ";base64")
	if !isData || !isBase64 {
		return nil
	}
	mediaType, _, _ := strings.Cut(header, ";")
	return &agent.Media{Type: "base64", MediaType: mediaType, Data: data}
}

// Pasted decodes the image blocks of a person's message. One that does not decode costs a warning.
func Pasted(blocks agent.Blocks, at time.Time, summary *agent.Summary) []agent.Image {
	var images []agent.Image
	for _, block := range blocks {
		if block.Type != agent.ImageBlock || block.Source == nil || block.Source.Type != "base64" {
			continue
		}
		data, err := base64.StdEncoding.DecodeString(block.Source.Data)
		if err != nil || len(data) == 0 {
			summary.Warn("a pasted image could not be decoded")
			continue
		}
		images = append(images, agent.Image{MediaType: strings.Clone(block.Source.MediaType), Data: data, Time: at})
	}
	return images
}

// Between returns the text between the first <tag> and its closing tag, or "".
func Between(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	if inner, _, closed := strings.Cut(rest, "</"+tag+">"); closed {
		return inner
	}
	return ""
}

// Aside wraps a native record that looks like a message but is only a copy of
// one, so that no reader takes it for a turn of the conversation.
func Aside(kind string, line []byte) []byte {
	name, _ := json.Marshal(kind)
	return slices.Concat([]byte(`{"type":`), name, []byte(`,"source_event":`), line, []byte("}"))
}
