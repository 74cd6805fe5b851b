package opencode

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

const (
	// keptVersion is that of the records which plugin.ts hands over.
	keptVersion  = 1
	exportPrefix = "export-"
	exportSuffix = ".json"
)

// index tells where the newest copy of each message is, in the kept records, an export or the database.
type index struct {
	root     string
	sessions map[string]*conversation
	started  []startedChild
	open     []io.Closer
}

// startedChild is a session that a call of the message at that time started.
type startedChild struct {
	id string
	at time.Time
}

// conversation is the root session or one of its children.
type conversation struct {
	id         string
	info       gjson.Result
	titleModel string
	busy       bool // a turn had begun and was not handed over whole
	exported   bool
	messages   []place
	byID       map[string]int
}

type place struct {
	span       native.Span
	kept       bool // the span holds a kept record, with the message inside
	at         time.Time
	compaction bool
	completed  bool
}

func (p place) read() (message, error) {
	record, err := p.span.Read()
	if p.kept {
		record = record.Get("message")
	}
	record.Raw = native.OneLine(record.Raw)
	return parseMessage(record), err
}

func buildIndex(ctx context.Context, transcript agent.Transcript, summary *agent.Summary) (*index, error) {
	return indexOf(ctx, transcript, summary, true)
}

// indexOf reads the exports last, because they are usually the newest.
func indexOf(ctx context.Context, transcript agent.Transcript, summary *agent.Summary, withText bool) (*index, error) {
	x := &index{root: transcript.Session.ID, sessions: map[string]*conversation{}}
	if err := x.addDatabases(ctx, transcript.Sources, withText); err != nil {
		return nil, err
	}
	for _, source := range slices.Concat(native.Named(transcript.Sources, agent.KeptSource, ""), native.Named(transcript.Sources, exportPrefix, exportSuffix)) {
		if err := x.addSource(ctx, source, summary); err != nil {
			x.close()
			return nil, err
		}
	}
	for _, session := range x.sessions {
		slices.SortStableFunc(session.messages, func(a, b place) int { return a.at.Compare(b.at) })
	}
	return x, ctx.Err()
}

func (x *index) close() {
	for _, file := range x.open {
		file.Close()
	}
}

func (x *index) session(id string) *conversation {
	if x.sessions[id] == nil {
		id = strings.Clone(id)
		x.sessions[id] = &conversation{id: id, byID: map[string]int{}}
	}
	return x.sessions[id]
}

func (x *index) addSource(ctx context.Context, source agent.Source, summary *agent.Summary) error {
	file, err := os.Open(source.Path)
	if errors.Is(err, fs.ErrNotExist) {
		summary.Warn("%s: the file is gone", source.Name)
		return nil
	}
	if err != nil {
		return err
	}
	x.open = append(x.open, file)
	if source.Name != agent.KeptSource {
		if err := x.addExport(ctx, file); err != nil {
			summary.Warn("%s: the export is cut short or is not UTF-8 JSON; write it straight to a file, as a pipe can cut it", source.Name)
		}
		return nil
	}
	return native.Index(ctx, file, source.Name, summary, func(span native.Span, record gjson.Result) {
		if record.Get("version").Int() > keptVersion {
			summary.Warn("some messages were recorded by a newer Trace, and are left out")
		} else if id := record.Get("session").Str; id != "" {
			x.root = cmp.Or(x.root, x.session(id).id)
			x.addKept(x.session(id), span, record)
		}
	})
}

func (x *index) addKept(c *conversation, span native.Span, record gjson.Result) {
	if raw := record.Get("message"); raw.IsObject() {
		m := parseMessage(raw)
		c.add(m, place{span: span, kept: true})
		x.started = append(x.started, m.started()...)
		return
	}
	c.busy = record.Get("busy").Bool()
	c.titleModel = cmp.Or(record.Get("titleModel").Str, c.titleModel)
	if info := record.Get("info"); info.IsObject() {
		c.info = info
	}
}

func (c *conversation) add(m message, p place) {
	p.at = m.at
	p.compaction = m.kind == "compaction"
	p.completed = m.completed
	if i, seen := c.byID[m.id]; !seen || m.id == "" {
		c.byID[strings.Clone(m.id)] = len(c.messages)
		c.messages = append(c.messages, p)
	} else if p.completed || !c.messages[i].completed { // An export may be from an earlier push.
		c.messages[i] = p
	}
}

// startsLate reports that messages before a compaction are missing: OpenCode 2 hides those from plugins.
func (c *conversation) startsLate() bool {
	return len(c.messages) > 0 && c.messages[0].compaction
}

func (c *conversation) created() time.Time {
	return native.Time(c.info.Get("time.created"))
}

func (m message) started() []startedChild {
	if !strings.Contains(m.text, `"task"`) && !strings.Contains(m.text, `"subagent"`) {
		return nil // Most messages need no closer look.
	}
	var children []startedChild
	for _, tool := range m.tools() {
		if id := tool.child(); id != "" {
			children = append(children, startedChild{id: id, at: m.at})
		}
	}
	return children
}
