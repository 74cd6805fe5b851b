package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
)

func TestAnOwnerThatWasNotObservedSaysSo(t *testing.T) {
	t.Parallel()
	ai := record.Owner{Kind: record.AI, Session: "a"}
	for want, r := range map[string]attribution.Range{
		"replayed from an old transcript, not observed":    {Owner: ai, Basis: attribution.Replayed},
		"imported from another tool's notes, not observed": {Owner: ai, Basis: attribution.Imported},
		"vouched for by ann@example.com, not observed":     {Owner: record.Owner{Kind: record.Human}, Basis: attribution.Vouched, Signer: "ann@example.com"},
		"the commit declares cursor as its author":         {Owner: record.Owner{Kind: record.Unknown}, Declared: "cursor"},
	} {
		r.Start = 1
		r.End = 2
		history := historyOf("a")
		history.Commits[0].Basis = r.Basis
		history.Blames[0].Ranges = []attribution.Range{r}
		b := newBuilder(t)
		b.summarise(history)
		require.NoError(t, b.addSource(content("one\ntwo\n")))
		page := pageOf(t, &b.report)

		assert.Equal(t, r.Kind, b.Files[0].Spans[0].Owner)
		assert.True(t, strings.Contains(page, want), "the page lacks %q", want)
		if r.Declared == "" {
			assert.True(t, strings.Contains(page, ">"+string(r.Basis)+"</span>"), "no commit is marked %s", r.Basis)
		}
	}
}
