package pi

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// Read emits the selected branch. Usage, skills and files come from every
// branch, because abandoned work was still done and paid for.
func (provider) Read(ctx context.Context, transcript agent.Transcript, emit func(agent.Entry) error) (agent.Summary, error) {
	session := transcript.Session
	summary := agent.Summary{SessionID: session.ID, AgentVersion: session.AgentVersion, Model: session.Model}
	source, ok := native.Find(transcript.Sources, sessionSource)
	if !ok {
		summary.Warn("Pi wrote no session file")
		return summary, nil
	}
	selected, err := selectedBranch(ctx, source)
	if err != nil {
		return summary, err
	}
	writer := native.Writer{Summary: &summary, Emit: emit}
	totals := tally{summary: &summary, where: folders{cwd: session.Home}, pending: pendingCalls{}, vendors: map[string]string{}}
	err = native.Each(ctx, source, &summary, func(line []byte, raw gjson.Result) error {
		if len(selected) == 0 {
			return nil // It was written after the branch was chosen.
		}
		onBranch := selected[0]
		selected = selected[1:]
		record := parseEntry(raw)
		totals.add(record)
		if !onBranch {
			return nil
		}
		message, ok := record.convert()
		if !ok {
			return emit(agent.Entry{Stream: agent.MainStream, JSON: line})
		}
		message.SourceEvent = line
		var pasted []agent.Image
		if record.role == "user" {
			pasted = native.Pasted(message.Body.Content, record.at, &summary)
		}
		return writer.Message(agent.MainStream, message, pasted...)
	})
	totals.finish()
	return summary, err
}

// tally gathers what counts on every branch.
type tally struct {
	summary  *agent.Summary
	where    folders
	pending  pendingCalls
	files    native.Files
	forkedAt time.Time
	model    string            // the latest, for usage that names none
	vendors  map[string]string // by model
	// summaries are the responses that wrote a branch summary. They name no model, and the
	// reply before may be from an earlier run, so they take that of the reply after.
	summaries []int
}

func (t *tally) add(record entry) {
	t.summary.Saw(record.at)
	switch {
	case record.kind == "session":
		t.header(record)
	case record.kind == "model_change":
		t.useModel(record.Get("modelId"), record.Get("provider"))
		t.summaries = nil
	case record.role == "assistant":
		t.useModel(record.message.Get("model"), record.message.Get("provider"))
		for _, i := range t.summaries {
			t.summary.Responses[i].Model = t.model
		}
		t.summaries = nil
		clear(t.pending) // What is left was interrupted.
		t.pending.ask(record.message, t.where)
	case record.role == "toolResult":
		if call, ok := t.pending.answer(record.message); ok && !call.Failed {
			t.files.Add(native.Touched(call)...)
			if dir := strings.Clone(call.SkillDir); filepath.IsAbs(dir) {
				t.summary.Skills = append(t.summary.Skills, agent.SkillUse{Name: filepath.Base(dir), Dir: dir, Time: record.at})
			}
		}
	case record.role == "user":
		if skill, ok := invokedSkill(blocks(record.message.Get("content")).Text()); ok {
			skill.Time = record.at
			t.summary.Skills = append(t.summary.Skills, skill)
		}
	}
	// A fork copies its parent's entries with their times.
	if !record.at.Before(t.forkedAt) {
		t.charge(record)
	}
}

func (t *tally) header(record entry) {
	t.summary.SessionID = cmp.Or(t.summary.SessionID, native.Keep(record.Get("id")))
	t.where.cwd = cmp.Or(native.Keep(record.Get("cwd")), t.where.cwd)
	if record.Get("parentSession").Str != "" {
		t.forkedAt = record.at
	}
}

func (t *tally) useModel(model, vendor gjson.Result) {
	if model.Str != "" && model.Str != t.model {
		t.model = native.Keep(model)
		t.vendors[t.model] = native.Keep(vendor)
	}
}

func (t *tally) charge(record entry) {
	holder := record.Result
	if record.message.Exists() {
		holder = record.message
	}
	usage := holder.Get("usage")
	hour := usage.Get("cacheWrite1h").Int() // a part of cacheWrite
	response := agent.Response{Stream: agent.MainStream, Time: record.at, Tokens: agent.Tokens{
		Input:        usage.Get("input").Int(),
		Output:       usage.Get("output").Int(),
		CacheRead:    usage.Get("cacheRead").Int(),
		CacheWrite:   max(usage.Get("cacheWrite").Int()-hour, 0),
		CacheWrite1h: hour,
	}}
	if response.Tokens == (agent.Tokens{}) {
		return
	}
	response.Model = cmp.Or(native.Keep(holder.Get("model")), t.model)
	// Pi prices a model that it does not know as another one, and the file does not say when.
	if usage.Get("cost.totalFromProvider").Bool() {
		response.CostUSD = usage.Get("cost.total").Float()
	}
	if record.kind == "branch_summary" {
		t.summaries = append(t.summaries, len(t.summary.Responses))
	}
	t.summary.Responses = append(t.summary.Responses, response)
}

func (t *tally) finish() {
	t.summary.Files = t.files.Sorted()
	t.summary.Model = cmp.Or(native.MainModel(t.summary.Responses), t.model, t.summary.Model)
	t.summary.Vendor = t.vendors[t.summary.Model]
	if !t.forkedAt.IsZero() {
		t.summary.Started = t.forkedAt
	}
}
