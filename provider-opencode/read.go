package opencode

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

func (provider) Read(ctx context.Context, transcript agent.Transcript, emit func(agent.Entry) error) (agent.Summary, error) {
	summary := agent.Summary{}
	x, err := buildIndex(ctx, transcript, &summary)
	if err != nil {
		return summary, err
	}
	defer x.close()
	root := x.session(x.root)
	r := reader{
		Writer:   native.Writer{Summary: &summary, Emit: emit},
		home:     transcript.Session.Home,
		created:  root.created(),
		children: map[string]agent.Subagent{},
		vendors:  map[string]string{},
	}
	if len(root.messages) == 0 {
		summary.Warn("the session's messages are not available")
	}
	if err := r.conversation(ctx, root, agent.MainStream); err != nil {
		return summary, err
	}
	for _, child := range x.children() {
		if err := r.conversation(ctx, child, child.id); err != nil {
			return summary, err
		}
		started := r.children[child.id]
		delete(r.children, child.id)
		summary.Subagents = append(summary.Subagents, agent.Subagent{
			ID:          child.id,
			Type:        cmp.Or(started.Type, child.info.Get("agent").Str),
			Description: cmp.Or(started.Description, child.info.Get("title").Str),
		})
	}
	for _, id := range slices.Sorted(maps.Keys(r.children)) {
		summary.Warn("the conversation of subagent %s is not available", id)
	}

	summary.SessionID = root.id
	summary.Slug = root.info.Get("slug").Str
	summary.AgentVersion = cmp.Or(transcript.Session.AgentVersion, root.info.Get("version").Str)
	summary.Model = cmp.Or(native.MainModel(summary.Responses), root.info.Get("model.id").Str, transcript.Session.Model)
	summary.Vendor = cmp.Or(r.vendors[summary.Model], root.info.Get("model.providerID").Str)
	summary.Files = r.files.Sorted()
	summary.Saw(r.created)
	if !r.created.IsZero() {
		summary.Started = r.created
	}
	return summary, nil
}

// children returns the other sessions that have messages, oldest first.
func (x *index) children() []*conversation {
	children := slices.DeleteFunc(slices.Collect(maps.Values(x.sessions)), func(c *conversation) bool {
		return c.id == x.root || c.id == agent.MainStream || len(c.messages) == 0
	})
	slices.SortFunc(children, func(a, b *conversation) int {
		return cmp.Or(a.messages[0].at.Compare(b.messages[0].at), strings.Compare(a.id, b.id))
	})
	return children
}

type reader struct {
	native.Writer
	home     string
	created  time.Time // a fork's inherited messages are older
	files    native.Files
	children map[string]agent.Subagent // those that a call started
	vendors  map[string]string         // by model

	stream, dir string // of the conversation being read
}

func (r *reader) conversation(ctx context.Context, c *conversation, stream string) error {
	r.stream = stream
	r.dir = cmp.Or(either(c.info, "directory", "location.directory").Str, r.home)
	if c.startsLate() {
		r.Summary.Warn("the messages before a compaction are not available")
	}
	return r.charged(ctx, c, r.convert)
}

// charged visits the messages of a conversation, and charges those that it did not inherit.
func (r *reader) charged(ctx context.Context, c *conversation, visit func(message) error) error {
	first := len(r.Summary.Responses)
	inherited := false
	for _, p := range c.messages {
		m, err := p.read()
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		if m.at.Before(r.created) {
			inherited = true
		} else {
			r.charge(m)
		}
		if err := visit(m); err != nil {
			return err
		}
	}
	if !inherited {
		r.chargeRest(c, r.Summary.Responses[first:])
	}
	return nil
}

func (r *reader) charge(m message) {
	if used := tokens(m.head.Get("tokens")); used != (agent.Tokens{}) {
		model := strings.Clone(m.model())
		r.vendors[model] = native.Keep(either(m.head, "providerID", "model.providerID"))
		r.Summary.Responses = append(r.Summary.Responses, agent.Response{Stream: r.stream, Model: model, Tokens: used, CostUSD: m.cost(), Time: m.at})
	}
}

// chargeRest adds what only the session's total holds: in OpenCode 2, the request for its title.
func (r *reader) chargeRest(c *conversation, charged []agent.Response) {
	rest := tokens(c.info.Get("tokens"))
	cost := c.info.Get("cost").Float()
	for _, response := range charged {
		t := response.Tokens
		rest = rest.Plus(agent.Tokens{Input: -t.Input, Output: -t.Output, CacheRead: -t.CacheRead, CacheWrite: -t.CacheWrite})
		cost -= response.CostUSD
	}
	if rest == (agent.Tokens{}) || min(rest.Input, rest.Output, rest.CacheRead, rest.CacheWrite) < 0 {
		return
	}
	const rounding = 1e-9
	if cost < rounding {
		cost = 0
	}
	r.Summary.Responses = append(r.Summary.Responses, agent.Response{Stream: r.stream, Model: c.titleModel, Tokens: rest, CostUSD: cost})
}

func (r *reader) convert(m message) error {
	switch m.kind {
	case "assistant":
		return r.assistant(m)
	case "user":
		return r.user(m)
	case "skill":
		r.usedSkill(m.raw.Get("name").Str, skillFolder(m.raw.Get("text").Str), m.at, true)
		fallthrough
	case "synthetic", "system", "compaction":
		meta := entry(m, agent.User, native.Text(either(m.raw, "text", "summary").Str))
		meta.IsMeta = true
		return r.Message(r.stream, meta)
	}
	r.Summary.Saw(m.at)
	return r.Emit(agent.Entry{Stream: r.stream, JSON: json.RawMessage(m.text)})
}

func entry(m message, speaker string, content agent.Blocks) agent.Message {
	return agent.Message{Type: speaker, UUID: m.id, Timestamp: m.at, Body: agent.Body{Content: content}, SourceEvent: json.RawMessage(m.text)}
}

// sequel is a second entry from one message. Its source_event only points at the first one's, which is whole.
func sequel(m message, suffix string, content agent.Blocks) agent.Message {
	source, _ := agent.Marshal(map[string]string{"messageID": m.id}) // Strings always encode.
	return agent.Message{Type: agent.User, UUID: m.id + suffix, Timestamp: m.at, Body: agent.Body{Content: content}, SourceEvent: source}
}

// user separates what the person gave from what OpenCode and its plugins added.
func (r *reader) user(m message) error {
	typed := native.Text(m.raw.Get("text").Str)
	added := agent.Blocks{}
	for _, part := range slices.Concat(m.parts(), m.raw.Get("files").Array()) {
		text := native.Text(part.Get("text").Str)
		if part.Get("synthetic").Bool() {
			added = append(added, text...)
		} else {
			typed = append(typed, text...)
		}
		typed = append(typed, attachment(part)...)
	}
	inSubagent := r.stream != agent.MainStream
	r.usedSkill("", skillFolder(typed.Text()), m.at, !inSubagent)
	for _, skill := range m.raw.Get("skills").Array() {
		r.usedSkill(skill.Get("name").Str, skillFolder(skill.Get("text").Str), m.at, !inSubagent)
	}
	first := entry(m, agent.User, typed)
	first.IsMeta = inSubagent || len(typed) == 0
	var pasted []agent.Image
	if first.IsMeta {
		first.Body.Content = append(typed, added...)
		added = nil
	} else {
		pasted = native.Pasted(typed, m.at, r.Summary)
	}
	if err := r.Message(r.stream, first, pasted...); err != nil || len(added) == 0 {
		return err
	}
	second := sequel(m, "-context", added)
	second.IsMeta = true
	return r.Message(r.stream, second)
}

func (r *reader) assistant(m message) error {
	var content, results agent.Blocks
	ended := m.at
	for _, part := range m.parts() {
		switch part.Get("type").Str {
		case "text":
			content = append(content, native.Text(part.Get("text").Str)...)
		case "reasoning":
			if text := part.Get("text").Str; text != "" {
				content = append(content, agent.Block{Type: agent.ThinkingBlock, Thinking: text})
			}
		case "tool":
			tool := parseTool(part)
			content = append(content, tool.use())
			r.noteTool(tool, m.at)
			if tool.status == "completed" || tool.status == "error" {
				results = append(results, tool.result())
			}
			if tool.ended.After(ended) {
				ended = tool.ended
			}
		}
	}
	if len(content) == 0 {
		content = native.Text(either(m.head, "error.data.message", "error.message").Str)
	}
	r.Summary.Saw(native.Time(m.head.Get("time.completed")))
	reply := entry(m, agent.Assistant, content)
	reply.Body.Model = m.model()
	if err := r.Message(r.stream, reply); err != nil || len(results) == 0 {
		return err
	}
	answer := sequel(m, "-results", results)
	answer.Timestamp = ended
	return r.Message(r.stream, answer)
}

func (r *reader) noteTool(tool toolPart, at time.Time) {
	if id := tool.child(); id != "" && !at.Before(r.created) {
		input := tool.state.Get("input")
		r.children[id] = agent.Subagent{Type: native.Keep(either(input, "subagent_type", "agent")), Description: native.Keep(input.Get("description"))}
	}
	if tool.status != "completed" {
		return
	}
	r.files.Add(native.Touched(tool.call(r.dir))...)
	if tool.name == "skill" {
		metadata := tool.state.Get("metadata")
		r.usedSkill(metadata.Get("name").Str, either(metadata, "dir", "directory").Str, tool.ended, false)
	}
}

func (r *reader) usedSkill(skill, dir string, at time.Time, byUser bool) {
	dir = strings.Clone(dir)
	if filepath.IsAbs(dir) {
		r.Summary.Skills = append(r.Summary.Skills, agent.SkillUse{
			Name:       cmp.Or(strings.Clone(skill), filepath.Base(dir)),
			Dir:        dir,
			Time:       at,
			ByUser:     byUser,
			InSubagent: r.stream != agent.MainStream,
		})
	}
}

// Calls lists only completed calls: an error does not tell a refusal from a failure.
func (provider) Calls(transcript agent.Transcript, since time.Time) ([]agent.Call, error) {
	source, ok := native.Find(transcript.Sources, agent.KeptSource)
	if !ok {
		return exportedCalls(transcript, since)
	}
	var calls []agent.Call
	listed := map[[2]string]bool{}
	err := native.Since(source.Path, since, func(record gjson.Result) {
		m := parseMessage(record.Get("message"))
		for _, tool := range m.tools() {
			key := [2]string{m.id, tool.id}
			if tool.status != "completed" || tool.ended.Before(since) || listed[key] {
				continue
			}
			if call := tool.call(cmp.Or(m.head.Get("path.cwd").Str, transcript.Session.Home)); call.Writes() {
				listed[key] = true
				calls = append(calls, call)
			}
		}
	})
	return calls, err
}

// cost prefers the message's own steps, because Kilo adds a subagent's cost to the message that started it.
func (m message) cost() float64 {
	steps := 0.0
	for _, part := range m.parts() {
		if part.Get("type").Str == "step-finish" {
			steps += part.Get("cost").Float()
		}
	}
	return cmp.Or(steps, m.head.Get("cost").Float())
}
