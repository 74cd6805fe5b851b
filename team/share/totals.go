package share

import (
	"context"
	"encoding/json"
	"errors"
	"os"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/stream"
	"github.com/trace/trace/tracecore/workspace"
)

const totalsVersion = 1

type totalsFile struct {
	Version int `json:"version"`
	stream.Summary
}

// queueTotals takes names and numbers from a session's stored set. A title, a tool or a subagent could tell what it was about.
func (o Outbox) queueTotals(id string) error {
	set, err := evidence.Open(os.DirFS(o.Workspace.EvidenceDir(id)))
	if err != nil {
		return err
	}
	whole := set.Document.Summary
	whole.Session.Slug = ""
	totals := stream.Summary{SchemaVersion: whole.SchemaVersion, Agent: whole.Agent, Session: whole.Session, Model: whole.Model, Usage: whole.Usage}
	data, err := json.Marshal(totalsFile{Version: totalsVersion, Summary: totals})
	return errors.Join(err, files.WriteAtomic(o.path(named(totalsDir, []byte(id))), data, files.PrivateFile))
}

// Totals returns the agent, models, times, tokens and cost of each session that shared them, by id. Nobody signed them.
func Totals(ctx context.Context, w workspace.Workspace) (map[string]stream.Summary, error) {
	stated, err := readStatements(ctx, w, everyStatementsRef, totalsDir)
	all := map[string]stream.Summary{}
	for name, data := range stated {
		var file totalsFile
		readable := json.Unmarshal(data, &file) == nil && file.Version == totalsVersion
		if readable && name == named(totalsDir, []byte(file.Session.ID)) && plausible(file.Usage) {
			all[file.Session.ID] = file.Summary
		}
	}
	return all, err
}

// plausible keeps out figures that would make a team's sums negative, or overflow them.
func plausible(usage *stream.Usage) bool {
	const most = 1 << 40
	if usage == nil {
		return true
	}
	for _, figure := range []float64{float64(usage.Input), float64(usage.Output), float64(usage.CacheRead), float64(usage.CacheWrite), usage.CostUSD} {
		if figure < 0 || figure > most {
			return false
		}
	}
	return true
}
