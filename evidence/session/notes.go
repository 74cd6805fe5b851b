package session

import (
	"github.com/trace/trace/evidence/collect"
	"github.com/trace/trace/tracecore/agent"
)

// NotesByMessage gives each note to the message that holds its call. Where the
// transcript has other ids than the hooks, that is the last message before the note.
func (s *Session) NotesByMessage() map[int][]collect.Note {
	placed := map[int][]collect.Note{}
	for _, note := range s.Notes {
		call, found := s.lastCall(func(_ int, block agent.Block) bool { return note.Call != "" && block.ID == note.Call })
		at := call.Message
		for i, m := range s.Messages {
			if !found && m.Stream == agent.MainStream && isBefore(m, note.Time) {
				at = i
			}
		}
		placed[at] = append(placed[at], note)
	}
	return placed
}
