package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/trace/trace/lessons/internal/briefing"
	"github.com/trace/trace/lessons/internal/serve"
	"github.com/trace/trace/lessons/internal/settings"
	"github.com/trace/trace/lessons/internal/text"
	"github.com/trace/trace/lessons/internal/wire"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
)

const hookHelp = `The payload names its event. EVENT overrides that: pre-tool-use, session-start,
subagent-start or pre-compact. LESSONS_AGENT_PLATFORM is cc, codex or gemini.
On any fault the reply is {} and the exit status 0.`

// hook never fails: an agent takes exit status 2 for a refusal, and a panic exits with that.
func (r *run) hook() (err error) {
	reply := wire.Empty
	defer func() {
		if cause := recover(); cause != nil {
			r.notef("%s hook: %v", r.Name, cause)
		}
		if !errors.Is(err, pflag.ErrHelp) {
			_, _ = io.WriteString(r.Stdout, reply)
		}
	}()
	if err := r.parse(1); errors.Is(err, pflag.ErrHelp) {
		return err
	} else if err != nil {
		r.notef("%s hook: %v", r.Name, err)
		return nil
	}
	payload, _ := io.ReadAll(io.LimitReader(r.Stdin, files.MaxLine)) // a part of a payload does not parse
	input := wire.Parse(payload, r.Env.Get("LESSONS_AGENT_PLATFORM"), append(r.args, "")[0])
	request := r.request(input)
	answer, skipped := serve.Event(r.ctx, request)
	if skipped != nil {
		r.notef("%s hook: %v", r.Name, skipped)
	}
	if input.Event.Kind == agent.BeforeCompact && input.Platform == wire.Claude {
		reply, err = r.beforeCompact(request)
		return err
	}
	reply = wire.Format(input, answer.Reply, answer.Seen)
	return nil
}

func (r *run) request(input wire.Input) serve.Request {
	request := serve.Request{Event: input.Event, Agent: agent.Info{LateContext: input.Late}, Env: r.Env}
	if input.Event.Cwd != "" {
		checkout, _ := git.Find(r.absolute(input.Event.Cwd)) // outside one, there are no team lessons
		request.Root = checkout.Root
		request.Primary = checkout.Primary
	}
	if input.Platform != wire.Claude {
		return request
	}
	request.Read = func(emit func(agent.Entry) error) error { return readTranscript(input.Event.Transcript, emit) }
	if input.Event.Start == agent.Startup && r.Self != nil {
		if _, err := os.Stat(settings.Locate(r.Env, r.Dir).ScanRoot); err == nil {
			request.Scan = append(slices.Clone(r.Self), "scan", "--auto")
		}
	}
	return request
}

// readTranscript passes on the lines of a Claude Code transcript. One that is missing has none.
func readTranscript(path string, emit func(agent.Entry) error) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	for lines := files.NewLines(file); ; {
		line, err := lines.Next()
		if err == nil {
			err = emit(agent.Entry{Stream: agent.MainStream, JSON: line})
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, files.ErrLineTooLong) {
			return err
		}
	}
}

// beforeCompact returns plain text for the person: a banner or, if asked for, the handoff.
func (r *run) beforeCompact(request serve.Request) (string, error) {
	var conversation briefing.Conversation
	_ = request.Read(func(entry agent.Entry) error { // serving the event has reported any fault
		var record struct {
			agent.Message
			Attachment json.RawMessage `json:"attachment"`
		}
		if json.Unmarshal(entry.JSON, &record) == nil {
			conversation.Add(record.Message)
			conversation.Characters += text.Length(string(record.Attachment))
		}
		return nil
	})
	only := r.Env.Get("LESSONS_HANDOFF_ONLY") == "1"
	stop := r.Env.Get("LESSONS_PRECOMPACT_HANDOFF") == "1"
	if !only && !stop {
		return conversation.Banner() + "\n", nil
	}
	handoff := text.Printable(conversation.Handoff(serve.RecentCommits(r.ctx, r.absolute(request.Event.Cwd), r.Env), math.MaxInt32)) + "\n"
	if only {
		return handoff, nil
	}
	fmt.Fprintln(r.Stderr, "The compaction was stopped, because LESSONS_PRECOMPACT_HANDOFF is 1.")
	return handoff, exitCode(2)
}
