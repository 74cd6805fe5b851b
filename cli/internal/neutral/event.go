package neutral

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/native"
)

const (
	version       = 1
	maxNameLength = 64
)

// The kinds of event.
const (
	sessionStart = "session-start"
	prompt       = "prompt"
	reply        = "reply"
	toolStart    = "tool-start"
	toolEnd      = "tool-end"
	usage        = "usage"
	turnEnd      = "turn-end"
	sessionEnd   = "session-end"
)

// event is what docs/event.schema.json describes.
type event struct {
	Version      int       `json:"version"`
	Agent        string    `json:"agent"`
	AgentVersion string    `json:"agent_version,omitempty"`
	Session      string    `json:"session"`
	Subagent     string    `json:"subagent,omitempty"`
	Kind         string    `json:"event"`
	Cwd          string    `json:"cwd"`
	Time         time.Time `json:"time,omitzero"`
	Model        string    `json:"model,omitempty"`
	Text         string    `json:"text,omitempty"`
	Reasoning    string    `json:"reasoning,omitempty"`
	Call         *call     `json:"call,omitempty"`
	Usage        *counts   `json:"usage,omitempty"`
}

type counts struct {
	Input      uint32  `json:"input"`
	Output     uint32  `json:"output"`
	CacheRead  uint32  `json:"cache_read,omitempty"`
	CacheWrite uint32  `json:"cache_write,omitempty"`
	CostUSD    float64 `json:"cost_usd,omitempty"`
}

// parse returns an event, or says what its author has to change.
func parse(payload []byte) (event, error) {
	var e event
	record, err := native.Parse(payload)
	if err != nil {
		return e, fmt.Errorf("the event is %w: send one object, as UTF-8", err)
	}
	if sent := record.Get("version").Int(); sent > version {
		return e, fmt.Errorf("the event has version %d, and this release reads up to %d: upgrade Trace", sent, version)
	}
	err = json.Unmarshal([]byte(record.Raw), &e)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return e, fmt.Errorf("%q cannot be the JSON %s that it is: see its type in the schema", mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return e, fmt.Errorf(`"time" must look like 2026-01-31T12:00:00Z: %w`, err)
	}
	return e, e.check()
}

func (e event) check() error {
	kinds := []string{sessionStart, prompt, reply, toolStart, toolEnd, usage, turnEnd, sessionEnd}
	isTool := e.Kind == toolStart || e.Kind == toolEnd
	switch {
	case e.Version != version:
		return fmt.Errorf(`"version" must be %d`, version)
	case !IsName(e.Agent):
		return fmt.Errorf(`"agent" is %.80q: give up to %d lower-case letters, digits and dashes, starting with a letter`, e.Agent, maxNameLength)
	case e.Session == "":
		return errors.New(`"session" is missing: give an id that no other session has`)
	case !slices.Contains(kinds, e.Kind):
		return fmt.Errorf(`"event" is %.80q: use one of %s`, e.Kind, strings.Join(kinds, ", "))
	case !filepath.IsAbs(e.Cwd):
		return errors.New(`"cwd" must be the absolute path of the folder that the agent works in`)
	case e.Kind == prompt && e.Text == "":
		return errors.New(`a prompt needs "text"`)
	case e.Kind == usage && e.Usage == nil:
		return errors.New(`a usage event needs "usage"`)
	case e.Usage != nil && e.Usage.CostUSD < 0:
		return errors.New(`"usage.cost_usd" cannot be negative`)
	case isTool && e.Call == nil:
		return fmt.Errorf(`%s needs "call"`, e.Kind)
	case isTool:
		return e.Call.check()
	}
	return nil
}

// IsName reports whether an agent may give itself this name.
func IsName(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	if name == "" || len(name) > maxNameLength {
		return false
	}
	return strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"0123456789-") == ""
}
