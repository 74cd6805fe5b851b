// Package manifest reads and builds the JSON file that lists the lessons to serve.
package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/pattern"
	"github.com/trace/trace/lessons/internal/settings"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
)

const (
	fileType = "lessons-learned-manifest"
	version  = 1
	maxSize  = 32 << 20
)

// Manifest is the whole file. The order of its entries breaks ties of priority.
type Manifest struct {
	Type        string          `json:"type"`
	Version     int             `json:"version"`
	GeneratedAt string          `json:"generatedAt"`
	Config      settings.Config `json:"config"`
	Lessons     Entries         `json:"lessons"`
}

// Entry is one lesson, ready to match.
type Entry struct {
	ID       string           `json:"-"`
	Slug     string           `json:"slug"`
	Type     string           `json:"type"`
	Priority int              `json:"priority"`
	Tools    []string         `json:"toolNames"`
	Commands []pattern.Source `json:"commandRegexSources"`
	Target   string           `json:"commandMatchTarget"`
	Paths    []pattern.Source `json:"pathRegexSources"`
	Models   []pattern.Source `json:"modelRegexSources"`
	Tags     []string         `json:"tags"`
	Scope    string           `json:"scope,omitempty"`
	Message  string           `json:"message"`
	Summary  string           `json:"summary"`
	Problem  string           `json:"problem"`
	Solution string           `json:"solution"`
	Disabled bool             `json:"disabled,omitempty"`

	// Fault is set for an entry that did not decode, which is then also disabled.
	Fault error `json:"-"`
	raw   json.RawMessage
}

// Entries is a JSON object, from id to entry, that keeps its order.
type Entries []Entry

// New returns a manifest with no lessons.
func New(config settings.Config, now time.Time) Manifest {
	return Manifest{Type: fileType, Version: version, GeneratedAt: now.UTC().Format(time.RFC3339), Config: config}
}

// Read reads a manifest file.
func Read(path string) (Manifest, error) {
	data, err := files.ReadLimited(path, maxSize)
	if err != nil {
		return Manifest{Config: settings.Defaults()}, err
	}
	m, err := Decode(data)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return m, err
}

// Decode parses a manifest, and fills in the defaults.
func Decode(data []byte) (Manifest, error) {
	m := Manifest{Config: settings.Defaults()}
	err := json.Unmarshal(files.TrimBOM(data), &m)
	switch {
	case err != nil:
		err = fmt.Errorf("not a manifest: %w", err)
	case m.Version > version:
		err = fmt.Errorf("the manifest has version %d, and this release reads up to %d: upgrade Trace", m.Version, version)
	default:
		return m, nil
	}
	return Manifest{Config: settings.Defaults()}, err
}

// Encode returns the file's bytes.
func (m Manifest) Encode() ([]byte, error) {
	compact, err := agent.Marshal(m)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = json.Indent(&out, append(compact, '\n'), "", "  ")
	return out.Bytes(), err
}

// UnmarshalJSON reads the entries in order. One bad entry does not cost the others.
func (e *Entries) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return errors.New(`"lessons" must be an object`)
	}
	for decoder.More() {
		key, keyErr := decoder.Token()
		entry := Entry{ID: fmt.Sprint(key), Priority: 5}
		if err := errors.Join(keyErr, decoder.Decode(&entry.raw)); err != nil {
			return err
		}
		entry.Fault = json.Unmarshal(entry.raw, &entry)
		if entry.Fault != nil {
			entry.Disabled = true
		}
		entry.Slug = cmp.Or(entry.Slug, entry.ID)
		entry.Type = cmp.Or(entry.Type, lesson.Hint)
		entry.Target = cmp.Or(entry.Target, lesson.Full)
		entry.upgradeTarget()
		*e = append(*e, entry)
	}
	return nil
}

// MarshalJSON writes the entries in order, and those that were read exactly as they were.
func (e Entries) MarshalJSON() ([]byte, error) {
	var members [][]byte
	for _, entry := range e {
		var value any = entry
		if entry.raw != nil {
			value = entry.raw
		}
		member, err := agent.Marshal(map[string]any{entry.ID: value})
		if err != nil {
			return nil, err
		}
		members = append(members, member[1:len(member)-1])
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

// Text returns what the agent reads, which is never empty.
func (e Entry) Text() string {
	return lesson.Lesson{Message: e.Message, Summary: cmp.Or(e.Summary, e.Slug), Problem: e.Problem, Solution: e.Solution}.Text()
}
