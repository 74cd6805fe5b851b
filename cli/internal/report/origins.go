package report

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/trace/trace/attribution"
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
		if !b.Conversations {
			s.Absent = "This report was made without conversations."
		} else if b.rangeCalls == nil {
			s.FirstPrompt = oneLine(summary.FirstPrompt)
		}
	}
}

// keepToTurnsOf limits the conversations to the turns that changed a line of some commits.
func (b *builder) keepToTurnsOf(commits []attribution.Commit) {
	b.rangeCalls = map[string]map[string]bool{}
	for _, c := range commits {
		for _, f := range c.Record.Files {
			for _, s := range slices.Concat(f.Added, f.Removed) {
				if b.rangeCalls[s.Session] == nil {
					b.rangeCalls[s.Session] = map[string]bool{}
				}
				b.rangeCalls[s.Session][s.Call] = true
			}
		}
	}
}

// addConversations reads one session at a time, and keeps what fits. It returns why some could not be read.
func (b *builder) addConversations(load func(id string) (*session.Session, error), progress func(int)) (failures []error) {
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
		relative := whole.Relative(b.pathsOf(i)...)
		s.FirstPrompt = relative(s.FirstPrompt)
		s.Entries = entriesOf(whole, relative)
		s.origins = b.findOrigins(i, whole)
		hidden := map[int]bool{}
		if b.rangeCalls != nil {
			hidden = s.dropOtherTurns(whole, b.rangeCalls[s.recordedID])
		}
		for n, one := range whole.Specs {
			var shown spec
			if !hidden[n] {
				one.URI = relative(strings.TrimPrefix(one.URI, "file://"))
				shown = b.specOf(one, &specRoom)
				shown.Text = relative(shown.Text)
			}
			s.Specs = append(s.Specs, shown)
		}
		b.shortenIfLarge()
	}
	b.fitConversations()
	return failures
}

// pathsOf returns the listed files that have lines of a session.
func (b *builder) pathsOf(session int) (paths []string) {
	for _, f := range b.Files {
		if slices.ContainsFunc(f.Spans, func(s span) bool { return s.Session == session }) {
			paths = append(paths, f.gitPath)
		}
	}
	return paths
}

// findOrigins gives each span of a session its origin, and returns the distinct ones.
func (b *builder) findOrigins(session int, whole *session.Session) (origins []*origin) {
	entries := b.Sessions[session].Entries
	index := indexOf(entries)
	for _, f := range b.Files {
		ofCall := map[string]*origin{}
		for i, s := range f.Spans {
			if s.Session != session || s.Start > len(f.Lines) {
				continue
			}
			o, known := ofCall[s.call]
			if !known || s.call == "" {
				longest := slices.MaxFunc(f.Lines[s.Start-1:min(s.End, len(f.Lines))], func(x, y string) int { return len(x) - len(y) })
				o = nil
				if found, ok := whole.Origin(s.call, f.gitPath, longest); ok {
					o = index.locate(found)
					origins = append(origins, o)
				}
				ofCall[s.call] = o
			}
			f.Spans[i].Origin = o
		}
	}
	for _, o := range origins {
		for _, at := range o.entries() {
			entries[*at].explains = true
		}
	}
	return origins
}

// entryIndex finds an entry by its message.
type entryIndex map[entryKey]int

type entryKey struct {
	message int
	kind    entryKind
	call    string
}

func indexOf(entries []entry) entryIndex {
	index := entryIndex{}
	for i, e := range entries {
		index[entryKey{e.message, e.Kind, e.call}] = i
	}
	return index
}

func (index entryIndex) find(message int, kind entryKind, call string) int {
	if at, found := index[entryKey{message, kind, call}]; found {
		return at
	}
	return none
}

// locate turns indexes of messages into indexes of entries.
func (index entryIndex) locate(found session.Origin) *origin {
	o := &origin{
		Call: index.find(found.Message, callEntry, found.Call.ID), Guessed: found.ByPath,
		Reply: index.find(found.Reply, replyEntry, ""), NoReply: found.Missing(), Plan: none,
	}
	for _, message := range append(found.Earlier, found.Prompt) {
		o.Asked = append(o.Asked, index.find(message, promptEntry, ""))
	}
	for _, message := range found.Delegations {
		o.Asked = append(o.Asked, index.find(message, instructionEntry, ""))
	}
	if found.Plan.Text != "" {
		o.Plan = index.find(found.Plan.Message, planEntry, "")
		if o.Plan == none {
			o.Plan = index.find(found.Plan.Message, replyEntry, "")
		}
	}
	return o
}

// entries returns the origin's indexes that name an entry, so that they can be changed.
func (o *origin) entries() []*int {
	all := []*int{&o.Call, &o.Plan, &o.Reply}
	for i := range o.Asked {
		all = append(all, &o.Asked[i])
	}
	return slices.DeleteFunc(all, func(at *int) bool { return *at == none })
}

// dropOtherTurns keeps the turns that made or asked for one of the calls, or for a
// line that is shown. It returns the specs to which only the other turns point.
func (s *shownSession) dropOtherTurns(whole *session.Session, calls map[string]bool) (hidden map[int]bool) {
	index := indexOf(s.Entries)
	causes := slices.Clone(s.origins)
	wanted := map[int]bool{}
	for _, e := range s.Entries {
		if e.Kind == callEntry && calls[e.call] && !wanted[e.turn] {
			if found, ok := whole.Origin(e.call, "", ""); ok {
				wanted[e.turn] = true
				causes = append(causes, index.locate(found))
			}
		}
	}
	for _, cause := range causes {
		for _, at := range cause.entries() {
			wanted[s.Entries[*at].turn] = true
		}
	}
	keep := make([]bool, len(s.Entries))
	hidden = map[int]bool{}
	for i, e := range s.Entries {
		keep[i] = wanted[e.turn]
		for _, n := range specsUsedBy(e, whole) {
			wasHidden, seen := hidden[n]
			hidden[n] = !keep[i] && (wasHidden || !seen)
		}
		if keep[i] && e.Kind == promptEntry && s.FirstPrompt == "" {
			s.FirstPrompt = headline(e.Text)
		}
	}
	s.thin(keep, func(dropped []entry) string {
		turns := dropped[len(dropped)-1].turn - dropped[0].turn + 1
		return count(turns, "turn") + " left out, which changed no line of this range. trace report --all-turns shows all."
	})
	return hidden
}

// specsUsedBy adds the specs that a call names, since a short one is not replaced by a pointer.
func specsUsedBy(e entry, whole *session.Session) []int {
	used := slices.Clone(e.Specs)
	for n, one := range whole.Specs {
		if e.Kind == callEntry && strings.Contains(e.Text, cmp.Or(one.Title, one.Name)) {
			used = append(used, n)
		}
	}
	return used
}

func headline(prompt string) string {
	const most = 200
	runes := []rune(strings.Join(strings.Fields(prompt), " "))
	if len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return string(runes)
}
