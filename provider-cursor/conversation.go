package cursor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// joiner converts one transcript, and adds what the hooks kept of it.
type joiner struct {
	*reader
	stream  string
	steps   []step
	matches map[string][]int // for each key, the step of each coming use, or unmatched
	next    int              // the first step that is not yet passed
	number  int              // of the record
	at      time.Time        // of the latest prompt
	model   string
	opening string // the key of the first prompt
}

const unmatched = -1

// conversation emits one stream, and returns the key of its first prompt.
func (r *reader) conversation(ctx context.Context, source agent.Source, stream string) (string, error) {
	j := joiner{reader: r, stream: stream, steps: r.log.steps[stream]}
	if err := j.align(ctx, source); err != nil {
		return "", err
	}
	err := native.Each(ctx, source, r.Summary, func(line []byte, record gjson.Result) error {
		j.number++
		switch record.Get("role").Str {
		case agent.User:
			return j.user(line, record)
		case agent.Assistant:
			return j.assistant(line, record)
		}
		return r.Emit(agent.Entry{Stream: stream, JSON: line})
	})
	if err == nil {
		err = j.advance(len(j.steps))
	}
	return j.opening, err
}

// align pairs the uses of each key in order. When the transcript has more of
// them than the hooks saw, recording began late, so the earliest stay unpaired.
func (j *joiner) align(ctx context.Context, source agent.Source) error {
	j.matches = map[string][]int{}
	for i, step := range j.steps {
		if step.key != "" {
			j.matches[step.key] = append(j.matches[step.key], i)
		}
	}
	if len(j.matches) == 0 {
		return nil
	}
	uses := map[string]int{}
	err := native.Each(ctx, source, &agent.Summary{}, func(_ []byte, record gjson.Result) error {
		if record.Get("role").Str == agent.User {
			uses[promptKey(userText(record))]++
		}
		for _, block := range record.Get(`message.content.#(type=="tool_use")#`).Array() {
			uses[callKey(j.call(block))]++
		}
		return nil
	})
	for key, places := range j.matches {
		var early []int
		for range uses[key] - len(places) {
			early = append(early, unmatched)
		}
		j.matches[key] = append(early, places...)
	}
	return err
}

func (j *joiner) match(key string) int {
	places := j.matches[key]
	if len(places) == 0 {
		return unmatched
	}
	j.matches[key] = places[1:]
	return places[0]
}

// advance passes the steps before end, and emits the thoughts among them.
func (j *joiner) advance(end int) error {
	for ; j.next < end; j.next++ {
		step := j.steps[j.next]
		j.model = cmp.Or(step.model, j.model)
		if step.kind == keptTurn {
			j.model = ""
		}
		if step.kind != keptThought {
			continue
		}
		record, err := step.span.Read()
		if text := record.Get("text").Str; err == nil && text != "" {
			thought := j.message(agent.Assistant, agent.Blocks{{Type: agent.ThinkingBlock, Thinking: text}}, []byte(record.Raw))
			thought.UUID = fmt.Sprintf("%s-thought-%d", j.stream, j.next)
			err = j.Message(j.stream, thought)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *joiner) message(speaker string, content agent.Blocks, source json.RawMessage) agent.Message {
	m := agent.Message{Type: speaker, UUID: j.stream + "-" + strconv.Itoa(j.number), Body: agent.Body{Content: content}, SourceEvent: source}
	if speaker == agent.Assistant {
		m.Body.Model = j.model
	}
	return m
}

func (j *joiner) call(block gjson.Result) agent.Call {
	return j.describe(block.Get("name").Str, block.Get("input"), j.home)
}

func (j *joiner) user(line []byte, record gjson.Result) error {
	text := userText(record)
	key := promptKey(text)
	j.opening = cmp.Or(j.opening, key)
	if err := j.advance(j.match(key) + 1); err != nil {
		return err
	}
	query := native.Between(text, "user_query")
	content := native.Text(strings.TrimSpace(cmp.Or(query, text)))
	for _, source := range record.Get(`message.content.#(type=="image")#.source`).Array() {
		media := agent.Media{Type: source.Get("type").Str, MediaType: source.Get("media_type").Str, Data: source.Get("data").Str}
		content = append(content, agent.Block{Type: agent.ImageBlock, Source: &media})
	}
	m := j.message(agent.User, content, line)
	// Cursor wraps what a person types, and its own notes in other tags.
	m.IsMeta = j.stream != agent.MainStream || (query == "" && strings.HasPrefix(text, "<"))
	m.Timestamp = promptTime(native.Between(text, "timestamp"))
	j.at = cmp.Or(m.Timestamp, j.at)
	return j.Message(j.stream, m, native.Pasted(content, j.at, j.Summary)...)
}

func (j *joiner) assistant(line []byte, record gjson.Result) error {
	content := native.Text(record.Get("message.content").Str)
	last := unmatched
	var results []gjson.Result
	for i, block := range record.Get("message.content").Array() {
		switch block.Get("type").Str {
		case agent.TextBlock:
			content = append(content, native.Text(block.Get("text").Str)...)
		case agent.ToolUseBlock:
			call := j.call(block)
			call.ID = callID(j.stream, strconv.Itoa(j.number), strconv.Itoa(i))
			if place := j.match(callKey(call)); place != unmatched {
				call.ID = j.steps[place].id
				last = max(last, place)
			}
			if span, ok := j.log.results[call.ID]; ok {
				result, err := span.Read()
				if err != nil {
					return err
				}
				results = append(results, result)
				call.Failed = result.Get("failed").Bool()
			}
			j.note(call, block.Get("input"))
			content = append(content, agent.Block{Type: agent.ToolUseBlock, ID: call.ID, Name: cmp.Or(call.Tool, "unknown"), Input: native.Input(block.Get("input").String())})
		}
	}
	if err := j.advance(cmp.Or(last+1, j.nextThought())); err != nil {
		return err
	}
	if err := j.Message(j.stream, j.message(agent.Assistant, content, line)); err != nil {
		return err
	}
	for _, result := range results {
		block := agent.Block{Type: agent.ToolResultBlock, ToolUseID: result.Get("id").Str, Content: native.Text(result.Get("text").Str), IsError: result.Get("failed").Bool()}
		answer := j.message(agent.User, agent.Blocks{block}, []byte(result.Raw))
		answer.UUID = block.ToolUseID + "-result"
		if err := j.Message(j.stream, answer); err != nil {
			return err
		}
	}
	return nil
}

// nextThought returns where to advance to for a message that no hook saw: one thought further, if one is due.
func (j *joiner) nextThought() int {
	if j.next > 0 && j.next < len(j.steps) && j.steps[j.next].kind == keptThought {
		return j.next + 1
	}
	return j.next
}

// note counts a call's files, skill and subagent. The transcript shows no
// outcome, so a call counts unless a hook saw it fail or never saw it end.
func (j *joiner) note(call agent.Call, input gjson.Result) {
	if _, ended := j.log.results[call.ID]; call.Failed || (j.log.calls[call.ID] && !ended) {
		return
	}
	j.files.Add(native.Touched(call)...)
	if dir := strings.Clone(call.SkillDir); filepath.IsAbs(dir) {
		j.Summary.Skills = append(j.Summary.Skills, agent.SkillUse{Name: filepath.Base(dir), Dir: dir, Time: j.at, InSubagent: j.stream != agent.MainStream})
	}
	if call.Tool == "Task" {
		j.tasks[promptKey(input.Get("prompt").Str)] = agent.Subagent{Type: native.Keep(input.Get("subagent_type")), Description: native.Keep(input.Get("description"))}
	}
}

func userText(record gjson.Result) string {
	content := record.Get("message.content")
	if content.Type == gjson.String {
		return content.Str
	}
	var parts []string
	for _, text := range content.Get(`#(type=="text")#.text`).Array() {
		parts = append(parts, text.Str)
	}
	return strings.Join(parts, "\n")
}

// promptTime reads "Monday, Aug 24, 2026, 3:01 PM (UTC-5)". The offset may have minutes, or be missing.
func promptTime(text string) time.Time {
	clock, zone, ok := strings.Cut(strings.TrimSuffix(text, ")"), " (UTC")
	at, err := time.Parse("Monday, Jan 2, 2006, 3:04 PM", clock)
	if !ok || err != nil {
		return time.Time{}
	}
	hours, minutes, _ := strings.Cut(cmp.Or(zone, "0"), ":")
	offset, err := time.ParseDuration(hours + "h" + cmp.Or(minutes, "0") + "m")
	at = at.Add(-offset)
	if err != nil || at.Year() < 1 || at.Year() > 9999 {
		return time.Time{}
	}
	return at
}
