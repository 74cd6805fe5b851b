package report

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/redact"
)

func TestOlderLinesFillWhatTheRangeLeaves(t *testing.T) {
	t.Parallel()
	redactor, err := redact.New(redact.Options{})
	require.NoError(t, err)
	b := builder{clean: newCleaner(redactor)}
	b.Files = []file{{gitPath: "a", Lines: make([]string, 9), Spans: []span{{Start: 5, End: 5}}}}
	person := attribution.Owner{Kind: attribution.Human}
	known := []attribution.Range{{Start: 2, End: 2, Owner: person}, {Start: 3, End: 6, Owner: person}, {Start: 9, End: 20, Owner: person}}
	require.NoError(t, b.addOlderOwners(func([]string) ([]attribution.Blame, error) {
		return []attribution.Blame{{Path: "a", Ranges: known}}, nil
	}))
	assert.Equal(t, []span{
		{Start: 1, End: 1, Owner: attribution.Unknown, Session: none},
		{Start: 2, End: 4, Owner: attribution.Human, Session: none},
		{Start: 6, End: 6, Owner: attribution.Human, Session: none},
		{Start: 7, End: 8, Owner: attribution.Unknown, Session: none},
		{Start: 9, End: 9, Owner: attribution.Human, Session: none},
	}, b.Files[0].Older)
}
