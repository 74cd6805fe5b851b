package opencode_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	opencode "github.com/trace/trace/provider-opencode"
	_ "github.com/trace/trace/provider-opencode/sqlite"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/past"
)

// Each has a root session that wrote a file, and a child.
var databases = map[string]string{
	"1": `create table session (id, parent_id, slug, title, version, directory, time_created, time_updated);
		create table message (id, session_id, time_created, data);
		create table part (id, message_id, data);
		insert into session values ('ses_a', null, '', '', '1', '/p', 1000, 2000), ('ses_b', 'ses_a', '', '', '1', '/p', 1100, 1200);
		insert into message values
			('m1', 'ses_a', 1050, '{"role":"assistant","modelID":"m","cost":3,"tokens":{"input":10},"time":{"created":1050}}'),
			('m2', 'ses_b', 1150, '{"role":"assistant","modelID":"m","cost":2,"tokens":{"input":5},"time":{"created":1150}}'),
			('m3', 'ses_b', 1160, '{"torn');
		insert into part values ('p2', 'm1', '{"type":"step-finish","cost":1}'), ('p1', 'm1',
			'{"type":"tool","tool":"write","callID":"c","state":{"status":"completed","input":{"filePath":"a.txt","content":"a"},"time":{"end":1060}}}');`,
	"2": `create table session_v2 (id, parent_id, slug, title, version, directory, time_created, time_updated,
			cost, tokens_input, tokens_output, tokens_reasoning, tokens_cache_read, tokens_cache_write);
		create table session_message (id, session_id, type, seq, data);
		insert into session_v2 values ('ses_a', null, '', '', '2', '/p', 1000, 2000, 1, 10, 0, 0, 0, 0), ('ses_b', 'ses_a', '', '', '2', '/p', 1100, 1200, 2, 5, 0, 0, 0, 0);
		insert into session_message values ('m1', 'ses_a', 'assistant', 1, '{"model":{"id":"m"},"cost":1,"tokens":{"input":10},"time":{"created":1050},
			"content":[{"type":"tool","name":"write","id":"c","state":{"status":"completed","input":{"path":"a.txt","content":"a"}},"time":{"completed":1060}}]}'),
			('m2', 'ses_b', 'assistant', 1, '{"model":{"id":"m"},"cost":2,"tokens":{"input":5},"time":{"created":1150}}');`,
}

// inDatabase leaves the database open, as a running agent does, with its rows still in the write-ahead log.
func inDatabase(t *testing.T, statements string) ([]past.Session, tracecore.Env, error) {
	data := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(data, "opencode"), 0o700))
	db, err := sqlite3.Open(filepath.Join(data, "opencode", "opencode.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	require.NoError(t, db.Exec("pragma journal_mode=wal;"+statements))
	env := tracecore.Env{"XDG_DATA_HOME=" + data}
	sessions, err := past.Find(t.Context(), []agent.Provider{opencode.New()}, env)
	return sessions, env, err
}

func TestSessionsComeFromTheDatabase(t *testing.T) {
	for version, statements := range databases {
		t.Run(version, func(t *testing.T) {
			sessions, env, err := inDatabase(t, statements)
			require.NoError(t, err)
			require.Len(t, sessions, 1)
			assert.NotEmpty(t, sessions[0].Fingerprint(env))
			transcript, done, err := sessions[0].Open(t.Context(), env)
			defer done()
			require.NoError(t, err)

			calls, err := past.Calls(t.Context(), opencode.New(), transcript)
			require.NoError(t, err)
			require.Len(t, calls, 1)
			assert.Equal(t, "/p/a.txt", calls[0].Path)

			requests, err := past.Requests(t.Context(), opencode.New(), transcript)
			require.NoError(t, err)
			require.Len(t, requests, 2)
			assert.InDelta(t, 1, requests[0].CostUSD, 0, "without the child's")
			summary, err := opencode.New().Read(t.Context(), transcript, func(agent.Entry) error { return nil })
			require.NoError(t, err)
			assert.Equal(t, summary.Responses, requests)
		})
	}
}

func TestADatabaseOfAnotherVersionIsNamed(t *testing.T) {
	_, _, err := inDatabase(t, "create table session_v9 (id)")
	assert.ErrorContains(t, err, "opencode.db: its tables are of a version")
}

func TestASecondReadSeesWhatTheAgentWroteMeanwhile(t *testing.T) {
	sessions, env, err := inDatabase(t, databases["1"])
	require.NoError(t, err)
	require.Len(t, sessions, 1)
	db, err := sqlite3.Open(filepath.Join(env.Get("XDG_DATA_HOME"), "opencode", "opencode.db"))
	require.NoError(t, err)
	defer db.Close()
	require.NoError(t, db.Exec("insert into session values ('ses_c', null, '', '', '1', '/p', 3000, 3000)"))
	sessions, err = past.Find(t.Context(), []agent.Provider{opencode.New()}, env)
	require.NoError(t, err)
	assert.Len(t, sessions, 2)
}
