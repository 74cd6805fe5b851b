package cursor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

const keptVersion = 1

// The kinds of keptRecord.
const (
	keptPrompt   = "prompt"
	keptThought  = "thought"
	keptCall     = "call"
	keptResult   = "result"
	keptSubagent = "subagent"
	keptTurn     = "turn"
	keptEnd      = "end"
)

// keptRecord is a stored format. It is built field by field, because every payload holds the user's address.
type keptRecord struct {
	Version int    `json:"version"`
	Kind    string `json:"kind"`
	Stream  string `json:"stream,omitempty"` // a subagent's id
	ID      string `json:"id,omitempty"`
	Key     string `json:"key,omitempty"` // finds the same prompt or call in the transcript
	Model   string `json:"model,omitempty"`
	Text    string `json:"text,omitempty"`
	Failed  bool   `json:"failed,omitempty"`

	Type       string `json:"type,omitempty"`
	Transcript string `json:"transcript,omitempty"`
	DurationMS int64  `json:"duration_ms,omitempty"`

	Input      int64 `json:"input_tokens,omitempty"` // with the cached ones
	Output     int64 `json:"output_tokens,omitempty"`
	CacheRead  int64 `json:"cache_read_tokens,omitempty"`
	CacheWrite int64 `json:"cache_write_tokens,omitempty"`
}

func (k keptRecord) encode() []json.RawMessage {
	k.Version = keptVersion
	data, _ := agent.Marshal(k) // Strings and numbers always encode.
	return []json.RawMessage{data}
}

// hookLog is what the hooks kept of a session. Long texts stay on disk.
type hookLog struct {
	file      *os.File
	steps     map[string][]step // by stream
	calls     map[string]bool
	results   map[string]native.Span
	subagents map[string]keptRecord
	turns     map[string]int // places in responses, by generation
	responses []agent.Response
	model     string // the latest that is known
	duration  time.Duration
}

// step is a prompt, a thought, a call or the end of a turn, in the order of the hooks.
type step struct {
	kind, id, key, model string
	span                 native.Span
}

func readHookLog(ctx context.Context, sources []agent.Source, summary *agent.Summary) (*hookLog, error) {
	log := &hookLog{
		steps:     map[string][]step{},
		calls:     map[string]bool{},
		results:   map[string]native.Span{},
		subagents: map[string]keptRecord{},
		turns:     map[string]int{},
	}
	source, _ := native.Find(sources, agent.KeptSource)
	file, err := os.Open(source.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return log, nil
	}
	if err != nil {
		return log, err
	}
	log.file = file
	return log, native.Index(ctx, file, source.Name, summary, func(span native.Span, raw gjson.Result) {
		var record keptRecord
		if json.Unmarshal([]byte(raw.Raw), &record) != nil || record.Version > keptVersion {
			summary.Warn("some hook records are damaged or from a newer Trace, and are left out")
			return
		}
		log.add(record, span)
	})
}

func (l *hookLog) close() {
	if l.file != nil {
		l.file.Close()
	}
}

func (l *hookLog) add(record keptRecord, span native.Span) {
	stream := cmp.Or(record.Stream, agent.MainStream)
	if stream == agent.MainStream {
		l.model = cmp.Or(record.Model, l.model)
	}
	switch record.Kind {
	case keptEnd:
		l.duration += time.Duration(record.DurationMS) * time.Millisecond
		return
	case keptSubagent:
		l.subagents[record.ID] = record // The one of its end comes last, and knows more.
		return
	case keptTurn:
		l.charge(stream, record)
	case keptCall, keptResult:
		if record.Kind == keptResult {
			l.results[record.ID] = span
		}
		if l.calls[record.ID] {
			return
		}
		l.calls[record.ID] = true
	}
	l.steps[stream] = append(l.steps[stream], step{kind: record.Kind, id: record.ID, key: record.Key, model: record.Model, span: span})
}

// charge counts a turn once. An aborted one reports twice, with no counts.
func (l *hookLog) charge(stream string, turn keptRecord) {
	response := agent.Response{Stream: stream, Model: cmp.Or(turn.Model, l.turnModel(stream)), Tokens: agent.Tokens{
		Input:      max(turn.Input-turn.CacheRead-turn.CacheWrite, 0),
		Output:     turn.Output,
		CacheRead:  turn.CacheRead,
		CacheWrite: turn.CacheWrite,
	}}
	if response.Tokens == (agent.Tokens{}) {
		return
	}
	if i, seen := l.turns[turn.ID]; seen && turn.ID != "" {
		l.responses[i].Tokens = response.Tokens
		return
	}
	l.turns[turn.ID] = len(l.responses)
	l.responses = append(l.responses, response)
}

// turnModel looks no further back than this turn: Auto mode chooses anew for each.
func (l *hookLog) turnModel(stream string) string {
	steps := l.steps[stream]
	for i := len(steps) - 1; i >= 0 && steps[i].kind != keptTurn; i-- {
		if steps[i].model != "" {
			return steps[i].model
		}
	}
	return ""
}
