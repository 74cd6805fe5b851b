package report

import (
	"errors"
	"slices"
	"strings"

	"github.com/trace/trace/evidence/session"
)

// describeSessions adds what summaries tell beyond the commit records.
func (b *builder) describeSessions(summaries map[string]session.Summary) {
	for i := range b.Sessions {
		s := &b.Sessions[i]
		summary := summaries[s.recordedID]
		s.Started = summary.Session.StartedAt
		if len(summary.Model.Used) > 0 {
			s.Models = oneLine(strings.Join(summary.Model.Used, ", "))
		}
		if b.Conversations {
			s.FirstPrompt = oneLine(summary.FirstPrompt)
		} else {
			s.Absent = "This report was made without conversations."
		}
	}
}

// addConversations reads one session at a time, and keeps what fits. It returns why some could not be read.
func (b *builder) addConversations(load func(id string) (*session.Session, error), progress func(int)) (failures []error) {
	room := b.limits.allSessions
	specRoom := b.limits.allSpecs
	for i := range b.Sessions {
		s := &b.Sessions[i]
		whole, err := load(s.recordedID)
		progress(i + 1)
		if errors.Is(err, session.ErrUnknown) {
			s.Absent = "Only the commit record of this session was at hand. Its conversation is with its author."
			continue
		} else if err != nil {
			s.Absent = "This session's conversation could not be read."
			failures = append(failures, err)
			continue
		}
		for _, one := range whole.Specs {
			s.Specs = append(s.Specs, b.specOf(one, &specRoom))
		}
		entries := b.entriesOf(whole)
		origins := b.findOrigins(i, whole, entries)
		keep, used := choose(entries, origins, min(b.limits.oneSession, room/(len(b.Sessions)-i)))
		room -= used
		if slices.Contains(keep, false) {
			b.cut("Long conversations have gaps, which are marked. trace show prints them whole.")
		}
		s.Entries = thin(entries, keep, origins)
	}
	return failures
}

// findOrigins gives each span of a session its origin, and returns the distinct ones.
func (b *builder) findOrigins(session int, whole *session.Session, entries []entry) (origins []*origin) {
	for _, f := range b.Files {
		ofCall := map[string]*origin{}
		for i, s := range f.Spans {
			if s.Session != session || s.Start > len(f.Lines) {
				continue
			}
			o, known := ofCall[s.call]
			if !known || s.call == "" {
				longest := slices.MaxFunc(f.Lines[s.Start-1:min(s.End, len(f.Lines))], func(x, y string) int { return len(x) - len(y) })
				if found, ok := whole.Origin(s.call, f.gitPath, longest); ok {
					o = locate(found, entries)
					origins = append(origins, o)
				} else {
					o = nil
				}
				ofCall[s.call] = o
			}
			f.Spans[i].Origin = o
		}
	}
	return origins
}

// locate turns indexes of messages into indexes of entries.
func locate(found session.Origin, entries []entry) *origin {
	index := func(message int, kind entryKind, call string) int {
		at, _ := slices.BinarySearchFunc(entries, message, func(e entry, message int) int { return e.message - message })
		for ; at < len(entries) && entries[at].message == message; at++ {
			if entries[at].Kind == kind && entries[at].call == call {
				return at
			}
		}
		return none
	}
	o := &origin{Prompt: index(found.Prompt, promptEntry, ""), Call: index(found.Message, callEntry, found.Call.ID), Guessed: found.ByPath}
	for _, message := range found.Delegations {
		o.Delegations = append(o.Delegations, index(message, instructionEntry, ""))
	}
	return o
}

// choose picks the entries that fit: first what explains a line, then what was said, then the tools' traffic.
func choose(entries []entry, origins []*origin, room int) (keep []bool, used int) {
	const overhead = 60
	keep = make([]bool, len(entries))
	take := func(i int) {
		if i == none || keep[i] {
			return
		}
		if size := len(entries[i].Text) + overhead; used+size <= room {
			keep[i] = true
			used += size
		}
	}
	for _, o := range origins {
		take(o.Prompt)
	}
	for _, o := range origins {
		for _, i := range o.Delegations {
			take(i)
		}
		take(o.Call)
	}
	for _, kinds := range [][]entryKind{{promptEntry, instructionEntry}, {replyEntry}, {callEntry, resultEntry, errorEntry}} {
		for i, e := range entries {
			if slices.Contains(kinds, e.Kind) {
				take(i)
			}
		}
	}
	return keep, used
}

// thin puts one gap in place of each run of dropped entries, and renumbers the origins.
func thin(entries []entry, keep []bool, origins []*origin) (kept []entry) {
	moved := map[int]int{none: none}
	dropped := 0
	for i, e := range entries {
		if keep[i] {
			moved[i] = len(kept)
			dropped = 0
			kept = append(kept, e)
			continue
		}
		dropped++
		if dropped == 1 {
			kept = append(kept, entry{Kind: gapEntry})
		}
		moved[i] = none
		kept[len(kept)-1].Text = count(dropped, "part") + " left out to keep the report small"
	}
	for _, o := range origins {
		o.Prompt = moved[o.Prompt]
		o.Call = moved[o.Call]
		for i, at := range o.Delegations {
			o.Delegations[i] = moved[at]
		}
	}
	return kept
}
