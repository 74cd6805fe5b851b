package opencode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/provider-opencode/internal/store"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
	"github.com/tidwall/gjson"
)

// schema is how one version keeps its sessions. It is also the name of a source that is such a database.
type schema struct {
	source, sessions, messages string
	// whole selects the messages of a session as an export has them, and counted all but their text.
	whole, counted string
	// totals are the fields of a session that hold more than the sum of its messages.
	totals string
}

// schemas has the newest first: a session that was upgraded is in both.
var schemas = []schema{{
	source: "database-2", sessions: "session_v2", messages: "session_message",
	whole: `select json_set(data, '$.id', id, '$.type', type) from session_message
		where session_id = ? and json_valid(data) order by seq`,
	counted: `select json_set(json_remove(data, '$.content'), '$.id', id, '$.type', type) from session_message
		where session_id = ? and type != 'user' and json_valid(data) order by seq`,
	totals: `, 'cost', cost, 'tokens', json_object('input', tokens_input, 'output', tokens_output, 'reasoning', tokens_reasoning,
		'cache', json_object('read', tokens_cache_read, 'write', tokens_cache_write))`,
}, {
	source: "database-1", sessions: "session", messages: "message",
	whole: `select json_object('info', json_set(data, '$.id', id), 'parts', json((select json_group_array(json_set(data, '$.id', id))
		from (select id, data from part where message_id = message.id and json_valid(data) order by id)))) from message
		where session_id = ? and json_valid(data) order by time_created, id`,
	// Only where a session has children can a message's cost hold theirs, so that its steps are needed.
	counted: `select case when exists (select 1 from session where parent_id = ?1)
		then json_object('info', json_set(data, '$.id', id), 'parts', json((select json_group_array(json(data))
			from part where message_id = message.id and octet_length(data) < 1000 and json_valid(data))))
		else data end from message
		where session_id = ?1 and json_valid(data) order by time_created, id`,
}}

// Stored reads the databases itself. The program lists only one project's sessions, and takes seconds to export each.
func (p provider) Stored(ctx context.Context, env tracecore.Env) ([]agent.StoredSession, error) {
	dir := filepath.Join(cmp.Or(env.Get("XDG_DATA_HOME"), filepath.Join(env.Home(), ".local", "share")), p.Name)
	if !filepath.IsAbs(dir) {
		return nil, nil
	}
	// Each release channel has its own. The pattern is well formed.
	names, _ := fs.Glob(os.DirFS(dir), p.Name+"*.db")
	var all []agent.StoredSession
	var failures error
	listed := map[string]bool{}
	for _, name := range slices.Backward(names) {
		path := filepath.Join(dir, name)
		sessions, err := p.storedIn(ctx, path)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("reading %s: %w", path, err))
		}
		for _, stored := range sessions {
			if !listed[stored.Session.ID] {
				listed[stored.Session.ID] = true
				all = append(all, stored)
			}
		}
	}
	return all, failures
}

func openDatabase(ctx context.Context, path string) (store.Database, error) {
	if store.Open == nil {
		return nil, errors.New("this program was built without package sqlite")
	}
	return store.Open(ctx, path)
}

func (p provider) storedIn(ctx context.Context, path string) ([]agent.StoredSession, error) {
	db, err := openDatabase(ctx, path)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	tables := map[string]bool{}
	err = db.Each("select name from sqlite_master", func(columns []string) { tables[columns[0]] = true })
	known := slices.DeleteFunc(slices.Clone(schemas), func(s schema) bool { return !tables[s.sessions] })
	if err == nil && len(known) == 0 && len(tables) > 0 {
		return nil, errors.New("its tables are of a version that Trace does not know")
	}
	var sessions []agent.StoredSession
	for _, s := range known {
		// A child whose parent was deleted stands for itself.
		roots := fmt.Sprintf(`select id, directory, time_updated || ' ' || (select count(*) from %[2]s where session_id = root.id)
			|| ' ' || (select total(time_updated) from %[1]s where parent_id = root.id)
			from %[1]s root where not exists (select 1 from %[1]s where id = root.parent_id)`, s.sessions, s.messages)
		err = errors.Join(err, db.Each(roots, func(columns []string) {
			sessions = append(sessions, agent.StoredSession{Revision: columns[2], Transcript: agent.Transcript{
				Session: agent.Session{ID: columns[0], Agent: p.Name, Home: columns[1]},
				Sources: []agent.Source{{Name: s.source, Path: path}},
			}})
		}))
	}
	return sessions, err
}

// addDatabases adds the root session and its descendants, with their text or without.
func (x *index) addDatabases(ctx context.Context, sources []agent.Source, withText bool) error {
	for _, s := range schemas {
		source, found := native.Find(sources, s.source)
		if !found {
			continue
		}
		db, err := openDatabase(ctx, source.Path)
		if err != nil {
			return err
		}
		messages := s.counted
		if withText {
			messages = s.whole
		}
		if err := errors.Join(x.addFamily(db, s, messages), db.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (x *index) addFamily(db store.Database, s schema, messages string) error {
	family := fmt.Sprintf(`with recursive family(id) as (select ? union select child.id from %[1]s child join family on child.parent_id = family.id)
		select id, json_object('id', id, 'slug', slug, 'title', title, 'version', version, 'directory', directory,
			'time', json_object('created', time_created, 'updated', time_updated) %[2]s)
		from %[1]s where id in family`, s.sessions, s.totals)
	var members []*conversation
	err := db.Each(family, func(columns []string) {
		c := x.session(columns[0])
		c.info = gjson.Parse(columns[1])
		c.exported = true
		members = append(members, c)
	}, x.root)
	for _, c := range members {
		err = errors.Join(err, db.Each(messages, func(columns []string) {
			text := columns[0]
			c.add(parseMessage(gjson.Parse(text)), place{span: native.Span{File: strings.NewReader(text), End: int64(len(text))}})
		}, c.id))
	}
	return err
}
