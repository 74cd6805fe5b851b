package lesson

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
)

// The types of descriptor.
const (
	Plugin    = "plugin"
	Skill     = "skill"
	MCPServer = "mcp-server"
	Issue     = "github-issue"
)

// Descriptor names something outside that a lesson needs, or that makes it needless.
type Descriptor struct {
	Type   string `json:"type" yaml:"type"`
	Name   string `json:"name,omitempty" yaml:"name,omitempty"`
	URL    string `json:"url,omitempty" yaml:"url,omitempty"`
	Status string `json:"status,omitempty" yaml:"status,omitempty"`
}

// Check says what is wrong with a descriptor.
func (d Descriptor) Check() error {
	switch d.Type {
	case Plugin, Skill, MCPServer:
		if d.Name == "" {
			return fmt.Errorf("a descriptor of type %s needs a name", d.Type)
		}
	case Issue:
		if d.URL == "" {
			return errors.New("a descriptor of type github-issue needs a url")
		}
	default:
		return fmt.Errorf("descriptor type %q is unknown: use plugin, skill, mcp-server or github-issue", d.Type)
	}
	return nil
}

// Descriptors is a list that also decodes from a single descriptor.
type Descriptors []Descriptor

// UnmarshalJSON reads a list, or one object.
func (d *Descriptors) UnmarshalJSON(data []byte) error {
	*d = nil
	if bytes.HasPrefix(data, []byte("{")) {
		*d = Descriptors{{}}
		return json.Unmarshal(data, &(*d)[0])
	}
	return json.Unmarshal(data, (*[]Descriptor)(d))
}

// UnmarshalYAML reads a list, or one mapping.
func (d *Descriptors) UnmarshalYAML(decode func(any) error) error {
	var one Descriptor
	if decode(&one) == nil {
		*d = Descriptors{one}
		return nil
	}
	return decode((*[]Descriptor)(d))
}

// Descriptors returns all that a lesson holds.
func (l Lesson) Descriptors() []Descriptor {
	all := append([]Descriptor{}, l.Requires...)
	if l.DuplicatedBy != nil {
		all = append(all, *l.DuplicatedBy)
	}
	return all
}
