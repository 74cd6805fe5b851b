package search

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/evidence/session"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
)

func sessionOf(prompts ...string) func() (*session.Session, error) {
	var whole session.Session
	for _, prompt := range prompts {
		body := agent.Body{Content: agent.Blocks{{Type: agent.TextBlock, Text: prompt}}}
		whole.Messages = append(whole.Messages, conversation.Message{Stream: agent.MainStream, Message: agent.Message{Type: agent.User, Body: body}})
	}
	return func() (*session.Session, error) { return &whole, nil }
}

func TestTheBestSessionComesFirst(t *testing.T) {
	t.Parallel()
	query, _ := Parse(" Rate  LIMIT ")
	var hits []Hit
	for _, prompts := range [][]string{{"the rate", "a limit here"}, {"generate unlimited"}, {"limit the rate"}, {"only the rate"}, {"Hello", "add a rate\nlimit"}} {
		hit, found, err := Index{}.Find(query, "id", "key", sessionOf(prompts...))
		require.NoError(t, err)
		if found {
			hits = append(hits, hit)
		}
	}
	Sort(hits)
	var passages []string
	for _, hit := range hits {
		passages = append(passages, hit.Passage)
	}
	assert.Equal(t, []string{"add a rate limit", "limit the rate", "generate unlimited", "the rate"}, passages)
	assert.Equal(t, 2, hits[0].Turn)
}

func TestASessionIsReadAgainOnlyForANewKey(t *testing.T) {
	t.Parallel()
	index := Index{Dir: t.TempDir()}
	query, _ := Parse("needle")
	passage := func(key, prompt string) string {
		hit, _, err := index.Find(query, "id", key, sessionOf(prompt))
		require.NoError(t, err)
		return hit.Passage
	}
	assert.Regexp(t, `^…é+ needle é+…$`, passage("1", strings.Repeat("é", 500)+" needle "+strings.Repeat("é", 500)))
	assert.Contains(t, passage("1", "another needle"), "é")
	assert.Equal(t, "another needle", passage("2", "another needle"))
	index.KeepOnly(nil)
	assert.Equal(t, "a third needle", passage("2", "a third needle"))
}
