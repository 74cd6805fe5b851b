package briefing

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/text"
	"github.com/trace/trace/tracecore/agent"
)

// maxKept bounds the memory of a long conversation. The first turn, which holds the goal, always stays.
const maxKept = 2000

// Conversation collects what is worth handing over a compaction.
type Conversation struct {
	turns []string
	// Characters counts all text, kept or not.
	Characters int
}

// Add takes the next message.
func (c *Conversation) Add(message agent.Message) {
	said := message.Body.Content.Text()
	c.Characters += text.Length(said)
	label := "Assistant: "
	least := 100
	if message.Type == agent.User {
		label = "User: "
		least = 30
		said, _, _ = strings.Cut(said, "<system-reminder>")
		said, _, _ = strings.Cut(said, "<ide_opened_file>")
	} else if message.Type != agent.Assistant {
		return
	}
	said = strings.TrimSpace(said)
	if message.IsMeta || text.Length(said) <= least {
		return
	}
	c.turns = append(c.turns, label+said)
	if len(c.turns) > maxKept {
		c.turns = slices.Delete(c.turns, 1, maxKept/2)
	}
}

// Handoff returns the commits and the conversation in at most limit bytes.
// Where that is too little, it keeps the first turn and the latest ones.
func (c *Conversation) Handoff(commits string, limit int) string {
	out := "# Session handoff\n\nA record from before the context was compacted. It is history, not a new request."
	commits = strings.TrimSpace(commits)
	if commits != "" {
		out += "\n\n## Recent commits\n\n" + text.Fit(commits, limit/5)
	}
	if len(c.turns) == 0 {
		return text.Fit(out, limit)
	}
	out += "\n\n## Conversation\n\n"
	if whole := strings.Join(c.turns, "\n\n"); len(out)+len(whole) <= limit {
		return out + whole
	}
	const gap = "\n\n[...]"
	shorten := func(turn string) string {
		if len(turn) <= limit/5 {
			return turn
		}
		return text.Excerpt(turn, text.Length(text.Fit(turn, limit/5))) + " [...]"
	}
	out += shorten(c.turns[0])
	tail := ""
	for _, turn := range slices.Backward(c.turns[1:]) {
		turn = "\n\n" + shorten(turn)
		if len(out)+len(gap)+len(turn)+len(tail) > limit {
			tail = gap + tail
			break
		}
		tail = turn + tail
	}
	return text.Fit(out+tail, limit)
}

// Banner tells a person that a compaction is near, with the figures if there are any.
func (c *Conversation) Banner() string {
	const advice = " For a handoff, set LESSONS_HANDOFF_ONLY=1, or LESSONS_PRECOMPACT_HANDOFF=1 to stop the compaction as well."
	if c.Characters == 0 {
		return "The context is about 80% full." + advice
	}
	thousands := float64(c.Characters) / 4 / 1000
	return fmt.Sprintf("The context is about 80%% full (~%.0fk of ~%.0fk tokens).", math.Round(thousands), math.Round(thousands/0.8)) + advice
}
