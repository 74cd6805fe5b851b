//go:build agents

package agents

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/stored"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const placeholder = "[CHAINLOOP_TRACE_REDACTED:"

func (m moment) material(title string) string { return string(m.Materials[m.Spec(title).Digest]) }

func checkInstruction(t *testing.T, s *stage) {
	n := s.work(t)
	told := n.first.Told()
	assert.Equal(t, n.world.Path(".chainloop/specs/"+n.session), specFolderName.FindString(told))
	assert.Equal(t, 1, strings.Count(firstTold(n), readAtPush), "how often the first request has the instruction")
	// The agent has quit twice before this push.
	assert.Contains(t, n.revised.material("Ticket"), ticketWords)
	assert.Empty(t, n.world.For(t).Git("log", "--all", "--oneline", "--", ".chainloop/specs"), "captures must stay out of commits")
}

func firstTold(n work) string {
	for _, request := range n.first.Requests {
		if !request.Aside {
			return request.Text()
		}
	}
	return ""
}

func checkReminder(t *testing.T, s *stage) {
	n := s.work(t)
	if s.Replayed {
		// A resumed session has no start event, so its first prompt brings the whole instruction.
		holds(t, firstTold(n), "new or changed", "what came with the first prompt")
		holds(t, n.second.Told(), readAtPush, "what came with the second prompt")
		return
	}
	told := n.second.Told()
	at := strings.LastIndex(told, secondPrompt)
	require.Positive(t, at)
	// An agent puts the reminder just before or after its prompt, and so after the first turn's last words.
	since := told[max(0, strings.LastIndex(told[:at], "git push -q origin greeting")):]
	holds(t, since, "new or changed", "what came with the second prompt")
}

func checkLocalSources(t *testing.T, s *stage) {
	n := s.work(t)
	assert.Contains(t, n.agentPush.material("Design"), designWords)
	assert.NotContains(t, n.agentPush.material("Design"), designLater)
	assert.Contains(t, n.personPush.material("Design"), designLater)
	assert.NotContains(t, n.personPush.material("Design"), readAtPush)
	assert.Zero(t, n.personPush.Spec("Diary"), "a capture with nothing to store")
	lacks(t, n.revised.Everything(), privateWords, "the set, from a file outside the repository that the session never read,")
}

func checkSourceDetails(t *testing.T, s *stage) {
	at := s.work(t).personPush
	ticket, sketch := at.Spec("Ticket"), at.Spec("Sketch")
	assert.Equal(t, []string{"ticket", "task", "Why: people asked", "https://example.com/7"}, []string{ticket.Kind, ticket.Role, ticket.Description, ticket.URI})
	assert.Equal(t, []string{"image", "plan"}, []string{sketch.Kind, sketch.Role})
	assert.Equal(t, picture(90), at.material("Sketch"))
	assert.Equal(t, "<!doctype html><title>"+pageWords+"</title>", strings.TrimSpace(at.material("Page")))
}

func checkSkills(t *testing.T, s *stage) {
	n := s.work(t)
	greet := n.personPush.Spec("greet")
	uses := stored.Uses{ByModel: 1}
	if s.Subagents {
		uses = stored.Uses{ByModel: 2, InSubagents: 1}
	}
	assert.Equal(t, uses, greet.Metadata.Uses)
	assert.Equal(t, []string{"skill", "project"}, []string{greet.Kind, greet.Metadata.Source})
	assert.Contains(t, n.personPush.material("greet"), "how to greet")

	files, err := n.personPush.Unpack(greet.Metadata.Package)
	require.NoError(t, err)
	assert.Equal(t, skillWords+"\n", files["notes.md"], "the folder as it ran, before the person changed it")
	assert.Equal(t, n.agentPush.Spec("greet").Metadata.Package, greet.Metadata.Package, "the archive at two pushes")

	if s.SkillPrompt != "" {
		assert.Equal(t, stored.Uses{ByUser: 1}, n.personPush.Spec("tidy").Metadata.Uses)
	}
}

func checkSourcePointers(t *testing.T, s *stage) {
	at := s.work(t).agentPush
	transcript := at.Transcript()
	holds(t, transcript, `"chainloop.replaced"`, "the transcript")
	require.NotEmpty(t, at.Spec("Ticket").Digest)
	holds(t, transcript, at.Spec("Ticket").Digest, "the pointers to what the agent wrote")
	if !s.QuotesWrites {
		lacks(t, transcript, ticketWords, "the transcript")
	}
	if !s.Replayed { // A recorded Read result has no content.
		holds(t, transcript, at.Spec("Design").Digest, "the pointers to what the agent read")
	}
	lacks(t, transcript, designWords, "the transcript")
}

func checkPastedImages(t *testing.T, s *stage) {
	at := s.work(t).personPush
	pasted := slices.DeleteFunc(slices.Clone(at.Specs), func(spec stored.Spec) bool { return !strings.HasPrefix(spec.Title, "Pasted image") })
	require.Len(t, pasted, 1, "one image was pasted twice")
	assert.Equal(t, []string{"image", "Pasted image 1"}, []string{pasted[0].Kind, pasted[0].Title})
	if !s.ConvertsImages {
		assert.Equal(t, picture(10), at.material("Pasted image 1"))
	}
	holds(t, at.Transcript(), pasted[0].Digest, "the pointers")
	lacks(t, at.Transcript(), base64.StdEncoding.EncodeToString([]byte(at.material("Pasted image 1"))), "the transcript")
}

func checkRedaction(t *testing.T, s *stage) {
	n := s.work(t)
	if !s.MasksTokens {
		holds(t, n.first.Told(), secrets["command output"], "what the model was told")
	}
	for _, set := range []stored.Set{n.agentPush.Set, n.personPush.Set, n.revised.Set, n.piped} {
		everything := set.Everything()
		for way, secret := range secrets {
			lacks(t, everything, secret, "the set, through the "+way+",")
		}
	}
	holds(t, shown(n.personPush.Blocks("main"), "user", "text"), "My token is "+placeholder, "the prompts")
	assert.Contains(t, n.personPush.material("Ticket"), "Use "+placeholder)
}

func checkMedia(t *testing.T, s *stage) {
	n := s.work(t)
	image := base64.StdEncoding.EncodeToString([]byte(pictureWithKey()))
	assert.Contains(t, n.world.For(t).Input(image[4:]).Run("trace-redact").Stdout, placeholder, "without its signature, the image must look like a secret")
	holds(t, n.personPush.Transcript(), image, "the transcript")
	// A damaged copy would still start like the whole one.
	start := image[:strings.Index(image, keyInImage)]
	assert.Equal(t, strings.Count(n.personPush.Transcript(), start), strings.Count(n.personPush.Transcript(), image), "whole copies")
}

func checkAllowMarkers(t *testing.T, s *stage) {
	at := s.work(t).personPush
	holds(t, at.Transcript(), allowedSecret, "the transcript")
	lacks(t, at.Everything(), neighbourSecret, "the set, from the line after the marker,")
}
