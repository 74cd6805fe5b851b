package report

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/attribution/stats"
	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/redact"
	"github.com/trace/trace/team"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
)

func newBuilder(t *testing.T) *builder {
	t.Helper()
	redactor, err := redact.New(redact.Options{})
	require.NoError(t, err)
	return &builder{report: report{Conversations: true}, clean: newCleaner(redactor), limits: defaultLimits()}
}

// historyOf has one commit, session and two-line AI file for each name, a day apart.
func historyOf(names ...string) *stats.History {
	h := &stats.History{}
	for i, name := range names {
		id, owner := fmt.Sprint("c", i), record.Owner{Kind: record.AI, Session: name, Agent: name, Model: name}
		h.Commits = append(h.Commits, stats.Commit{ID: id, Subject: name, Time: time.Date(2026, 3, 4+i, 12, 0, 0, 0, time.UTC)})
		h.Rows = append(h.Rows, stats.Row{Commit: i, Path: name, Owner: owner, Added: 2, Alive: 2})
		owner.Call = "wanted"
		h.Blames = append(h.Blames, attribution.Blame{Path: name, Ranges: []attribution.Range{{Start: 1, End: 2, Owner: owner, Commit: id}}})
		h.LeftOut = append(h.LeftOut, record.LeftOut{Path: name, Reason: "binary"})
	}
	return h
}

func content(text string) func(string) ([]byte, error) {
	return func(string) ([]byte, error) { return []byte(text), nil }
}

func pageOf(t *testing.T, r *report) string {
	t.Helper()
	text, err := renderHTML(r)
	require.NoError(t, err)
	page, err := io.ReadAll(text)
	require.NoError(t, err)
	return string(page)
}

func TestASecretOfSeveralLinesMovesNoLine(t *testing.T) {
	t.Parallel()
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	block := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))

	for _, end := range []string{"\n", "\r\n"} {
		lines := newBuilder(t).clean.lines([]byte(strings.ReplaceAll("\ufeffbefore\n"+block+"after", "\n", end)), 1000)
		require.Len(t, lines, 5)
		assert.Equal(t, []string{"before", "after"}, []string{lines[0], lines[4]})
		assert.NotContains(t, lines[2], strings.Split(block, "\n")[1])
		assert.Contains(t, lines[2], "REDACTED")
	}
}

func TestShortenKeepsWholeCharacters(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "é… [2 characters cut]", shorten("ééé", 3))
	assert.Equal(t, `a\nb\u202e`, oneLine("a\nb\u202e"))
}

func TestLimitsAreKeptAndTold(t *testing.T) {
	t.Parallel()
	b := newBuilder(t)
	b.limits.files, b.limits.commits, b.limits.sessions, b.limits.fileLines, b.limits.allSource = 2, 1, 1, 1, 1
	b.summarise(historyOf("a", "b", "c"))
	require.NoError(t, b.addSource(content("one\ntwo\n")))

	assert.Equal(t, 6, b.Total.AIAdded)
	assert.Equal(t, "c2", b.Commits[0].ID)
	assert.Equal(t, []string{"one"}, b.Files[0].Lines)
	assert.Contains(t, b.Files[0].Cut, "first 1 of 2 lines")
	assert.Empty(t, b.Files[1].Lines)
	page := pageOf(t, &b.report)
	for _, text := range []string{"Only 2 of 3 files", "Only 1 of 3 commits", "Only 1 of 3 sessions", "Long files end after 1 line", "fewest AI lines"} {
		assert.Contains(t, page, text)
	}
}

func TestALongConversationKeepsWhatExplainsALine(t *testing.T) {
	t.Parallel()
	whole := &session.Session{}
	say := func(kind string, block agent.Block) {
		whole.Messages = append(whole.Messages, conversation.Message{
			Stream: agent.MainStream, Message: agent.Message{Type: kind, Body: agent.Body{Content: agent.Blocks{block}}},
		})
	}
	for i := range 100 {
		say(agent.User, agent.Block{Type: agent.TextBlock, Text: fmt.Sprint("prompt ", i)})
		call := agent.Block{Type: agent.ToolUseBlock, Name: "Edit", Input: json.RawMessage(fmt.Sprintf(`{"n":%d,"text":"x\ny"}`, i))}
		if i == 90 {
			call.ID = "wanted"
		}
		say(agent.Assistant, call)
	}
	b := newBuilder(t)
	b.limits.allSessions = 300
	b.summarise(historyOf("a", "b"))
	require.NoError(t, b.addSource(content("x\ny\n")))
	failures := b.addConversations(func(id string) (*session.Session, error) {
		if id == "b" {
			return nil, errors.New("damaged")
		}
		return whole, nil
	}, func(int) {})

	entries, cause := b.Sessions[0].Entries, b.Files[0].Spans[0].Origin
	assert.Less(t, len(entries), 10)
	assert.Equal(t, "prompt 90", entries[cause.Asked[0]].Text)
	assert.Equal(t, "n: 90\ntext:\nx\ny", entries[cause.Call].Text)
	assert.Equal(t, entry{Kind: gapEntry, Text: "18 parts left out to keep the report small"}, entries[cause.Call+1])
	assert.Contains(t, b.Cuts[0], "gaps")
	assert.Len(t, failures, 1)
	assert.Contains(t, b.Sessions[1].Absent, "could not be read")
}

func TestOnlySmallRasterImagesAreShown(t *testing.T) {
	t.Parallel()
	b, room := newBuilder(t), 100
	png := []byte("\x89PNG\r\n\x1a\n")
	assert.Equal(t, "data:image/png;base64,iVBORw0KGgo=", b.specOf(session.Spec{Data: png}, &room).Image)
	assert.Equal(t, spec{Title: "a.png", Text: "<svg/>"}, b.specOf(session.Spec{Name: "a.png", Data: []byte("<svg/>"), Text: true}, &room))
	assert.Empty(t, b.Cuts)
	assert.Equal(t, spec{Text: "[80 bytes, not shown here]"}, b.specOf(session.Spec{Data: bytes.Repeat(png, 10)}, &room))
	assert.NotEmpty(t, b.Cuts)
}

func TestOnlyAWholeRangeIsVerified(t *testing.T) {
	t.Parallel()
	signed := team.Commit{ID: "c0", Status: team.Signed}
	for headline, results := range map[string][]struct {
		commits []team.Commit
		err     error
	}{
		"Verified":            {{commits: []team.Commit{signed, {ID: "c1", Status: team.NoLines}}}},
		"Verification failed": {{commits: []team.Commit{{ID: "c0", Status: team.Failed}, {ID: "c1", Status: team.Signed}}}},
		"Not verified":        {{commits: []team.Commit{signed}}, {err: team.ErrNoSigners}, {err: errors.New("bad policy")}},
	} {
		for _, result := range results {
			b, history := newBuilder(t), historyOf("a", "b")
			b.limits.commits = 1 // A commit that is not listed still counts.
			b.summarise(history)
			b.addVerification(history.Commits, team.Result{Commits: result.commits}, result.err)
			assert.Equal(t, headline, b.Verification.Headline)
		}
	}
}

func TestTheTimelineHasFewColumnsAndLosesNoLine(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		daysLater, columns int
		unit, first        string
	}{{0, 1, "day", "2026-03-04"}, {5, 6, "day", "2026-03-04"}, {28, 5, "week", "2026-03-02"}, {3650, 29, "18 weeks", "2026-03-02"}} {
		history := historyOf("a", "b")
		history.Commits[0].Time = history.Commits[0].Time.AddDate(0, 0, c.daysLater)
		history.Commits[1].Time = history.Commits[1].Time.AddDate(0, 0, -1)
		chart, lines := newTimeline(history), 0
		for _, column := range chart.Columns {
			lines += column.Added()
		}
		assert.Equal(t, []any{c.unit, c.first, 4}, []any{chart.Unit, chart.Columns[0].Name, lines})
		assert.Len(t, chart.Columns, c.columns)
	}
}

func TestTheFormatFollowsTheDestination(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		format, out    string
		terminal, html bool
	}{{"", "", false, true}, {"", "", true, false}, {"", "a.MD", false, false}, {"", "a", true, true}, {"html", "a.md", true, true}, {"markdown", "a.html", false, false}} {
		html, err := wantsHTML(c.format, c.out, c.terminal)
		require.NoError(t, err)
		assert.Equal(t, c.html, html, c)
	}
}

func TestASubagentShowsItsTaskButNotItsContext(t *testing.T) {
	t.Parallel()
	sent := func(text string, meta bool) conversation.Message {
		body := agent.Body{Content: agent.Blocks{{Type: agent.TextBlock, Text: text}}}
		return conversation.Message{Stream: "child", Message: agent.Message{Type: agent.User, IsMeta: meta, Body: body}}
	}
	entries := entriesOf(&session.Session{Messages: []conversation.Message{
		sent("<environment_context>bash</environment_context>", false), sent("Write the lexer", true), sent("A skill's text", true),
	}}, strings.Clone)
	require.Len(t, entries, 1)
	assert.Equal(t, "Write the lexer", entries[0].Text)
}
