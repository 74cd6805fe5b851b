package model

import (
	"encoding/json"
	"path"
	"strings"
)

// tool is a tool or a group of them, in the shape of any of the APIs.
type tool struct {
	Name                 string
	Function             *tool
	Tools                []tool
	FunctionDeclarations []tool
}

func (t tool) names() []string {
	var names []string
	if t.Name != "" {
		names = append(names, t.Name)
	}
	if t.Function != nil {
		names = append(names, t.Function.Name)
	}
	for _, member := range append(t.Tools, t.FunctionDeclarations...) {
		names = append(names, member.names()...)
	}
	return names
}

func parse(urlPath string, body []byte) (Request, error) {
	var fields struct {
		Model string
		Tools []tool
		// The responses API can also offer tools among its input items.
		Input []struct{ Tools []tool }
		Text  struct{ Format json.RawMessage }
	}
	if err := json.Unmarshal(body, &fields); err != nil {
		return Request{}, err
	}
	for _, item := range fields.Input {
		fields.Tools = append(fields.Tools, item.Tools...)
	}
	if fields.Model == "" {
		fields.Model, _, _ = strings.Cut(path.Base(urlPath), ":")
	}
	return Request{Model: fields.Model, Tools: tool{Tools: fields.Tools}.names(), Body: body, structured: fields.Text.Format != nil}, nil
}
