package report

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore"
)

func summaryOf(t *testing.T, env tracecore.Env, names ...string) string {
	t.Helper()
	b := newBuilder(t)
	b.Tip = "abc"
	b.summarise(historyOf(names...))
	var out bytes.Buffer
	writeMarkdown(&out, &b.report, forgeOf(env))
	return out.String()
}

func TestNoNameLeavesItsCodeSpan(t *testing.T) {
	t.Parallel()
	summary := summaryOf(t, nil, "`` @all\n# <img src=x> `")
	assert.Contains(t, summary, "- ``` `` @all\\n# <img src=x> ` ```, 2 lines: 1–2\n")
	assert.NotContains(t, summary, "\n# ")
}

func TestRangesAreLinkedInACIJob(t *testing.T) {
	t.Parallel()
	for link, env := range map[string]tracecore.Env{
		": [1–2](https://example.com/o/r/blob/abc/d/a%20%29%23.go?plain=1#L1-L2)\n": {"GITHUB_SERVER_URL=https://example.com", "GITHUB_REPOSITORY=o/r"},
		": [1–2](https://example.com/p/-/blob/abc/d/a%20%29%23.go?plain=1#L1-2)\n":  {"CI_PROJECT_URL=https://example.com/p"},
		": 1–2\n": {"CI_PROJECT_URL=https://name@example.com/p"},
	} {
		assert.Contains(t, summaryOf(t, env, "d/a )#.go"), link)
	}
}

func TestNeighbouringRangesAreJoinedAndManyAreCounted(t *testing.T) {
	t.Parallel()
	f := file{Spans: []span{{Start: 1, End: 2, Owner: record.AI}, {Start: 3, End: 3, Owner: record.AI}, {Start: 4, End: 9, Owner: record.Human}}}
	for line := 10; line < 100; line += 10 {
		f.Spans = append(f.Spans, span{Start: line, End: line, Owner: record.AI})
	}
	assert.Equal(t, "1–3, 10, 20, 30, 40, 50, 60, 70, and 2 more ranges", aiRanges(f, "", forge{}))
}

func TestTheSummaryFitsAComment(t *testing.T) {
	t.Parallel()
	var names []string
	for i := range 300 {
		names = append(names, fmt.Sprint(i, strings.Repeat("`", 390)))
	}
	summary := summaryOf(t, tracecore.Env{"CI_PROJECT_URL=https://example.com/p"}, names...)
	assert.Less(t, len(summary), 65536)
	assert.Regexp(t, `and 2\d\d more: see .trace stats --by file`, summary)
}
