package opencode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

const rootSessions = "select id, directory from session where parent_id is null"

// Sessions has the program query its own database, because its list of sessions covers only one project.
func (p provider) Sessions(ctx context.Context, env tracecore.Env) ([]agent.Session, error) {
	dir := filepath.Join(cmp.Or(env.Get("XDG_DATA_HOME"), filepath.Join(env.Home(), ".local", "share")), p.Name)
	if _, err := os.Stat(filepath.Join(dir, p.Name+".db")); err != nil {
		return nil, nil
	}
	major, err := p.majorVersion(ctx, []string{p.Name}, env)
	if err == nil && major >= 2 {
		return nil, errors.New("only those of version 1 can be, so they are left out")
	}
	rows, err := p.query(ctx, rootSessions, dir, env)
	if err != nil {
		return nil, fmt.Errorf("listing the sessions with `%s db`: %w", p.Name, err)
	}
	var sessions []agent.Session
	for _, row := range rows {
		if id := row.Get("id").Str; isSessionID(id) {
			sessions = append(sessions, agent.Session{ID: id, Agent: p.Name, Home: row.Get("directory").Str})
		}
	}
	return sessions, nil
}

func (p provider) query(ctx context.Context, sql, dir string, env tracecore.Env) ([]gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, exportTimeLimit)
	defer cancel()
	cmd, err := command(ctx, []string{p.Name, "db", "--pure", "--format", "json", sql}, env.With("PWD="+dir))
	if err != nil {
		return nil, err
	}
	cmd.Dir = dir
	out, err := cmd.Output()
	if err == nil && !gjson.ValidBytes(out) {
		err = errors.New("its answer is cut short or is not JSON")
	}
	return gjson.ParseBytes(out).Array(), err
}

// exportedCalls is Calls for a session that no plugin has seen.
func exportedCalls(transcript agent.Transcript, since time.Time) ([]agent.Call, error) {
	x, err := buildIndex(context.Background(), transcript, &agent.Summary{})
	if err != nil {
		return nil, err
	}
	defer x.close()
	var ran native.Timeline
	for _, c := range append(x.children(), x.session(x.root)) {
		dir := cmp.Or(either(c.info, "directory", "location.directory").Str, transcript.Session.Home)
		for _, p := range c.messages {
			m, err := p.read()
			if err != nil {
				return nil, err
			}
			for _, tool := range m.tools() {
				call := tool.call(dir)
				if tool.status == "completed" && call.Writes() && !tool.ended.Before(since) {
					ran.Add(tool.ended, call)
				}
			}
		}
	}
	return ran.Calls(), nil
}
