package capture

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/workspace"
)

// maxTurns is the most sessions in mid-turn whose transcripts a checkpoint reads. Killed ones never end their turn.
const maxTurns = 4

// turn marks a session that is at work, and so may make calls that no hook sees.
type turn struct {
	Version int `json:"version"`
	opencall.Caller
	// Since is the time up to which its transcript has been searched for them.
	Since time.Time `json:"since"`
	// Searched is the transcript's stamp just before that search.
	Searched string `json:"searched,omitempty"`

	file string
}

func (o *observer) readTurn(path string) *turn {
	t := &turn{file: path}
	if err := readState(path, t); errors.Is(err, fs.ErrNotExist) || !o.ok(err) {
		return nil
	}
	return t
}

// listed returns the calls that a session's transcript shows from a time on.
func (o *observer) listed(s *site, session string, since time.Time) []agent.Call {
	if o.Calls == nil {
		return nil
	}
	calls, err := o.Calls(cmp.Or(o.home, s).Workspace, session, since.Truncate(time.Second)) // Some transcripts count in seconds.
	o.ok(err)
	return calls
}

// result finds an open call in its transcript. It looks no further back than
// the call's start, because an id that is derived from the input can repeat.
func (o *observer) result(call *openCall) (agent.Call, bool) {
	for _, listed := range slices.Backward(o.listed(call.site, call.Session, call.Opened)) {
		if strings.ToValidUTF8(listed.ID, "\uFFFD") == call.Call {
			return listed, true
		}
	}
	return agent.Call{}, false
}

// settleSession ends or updates the session's open calls at a prompt, or at the end of a turn, subagent or session.
func (o *observer) settleSession() {
	event := o.event
	s := cmp.Or(o.home, o.siteOf(event.Cwd))
	if s == nil {
		return
	}
	calls := o.openCalls(s.stateFiles(event.Session))
	for _, call := range calls {
		for _, root := range call.Elsewhere {
			if other := o.siteOf(root); other != nil && other.Dir != s.Dir {
				calls = append(calls, o.openCalls([]string{other.stateFile(call.Session, call.Call, opencall.Suffix)})...)
			}
		}
	}
	turnFile := s.stateFile(event.Session, "", turnSuffix)
	// File calls come first, since they know their lines exactly.
	for _, call := range calls {
		if call.Shell == nil {
			o.settleAtEvent(call)
		}
	}
	if current := o.readTurn(turnFile); current != nil && event.Kind != agent.SubagentEnd {
		o.recoverUnseen(s, current, calls)
	}
	for _, call := range calls {
		if call.Shell != nil {
			o.settleAtEvent(call)
		}
	}
	switch {
	case event.Kind == agent.Prompt && event.Subagent == "":
		o.ok(workspace.WriteJSON(turnFile, turn{Version: opencall.Version, Caller: opencall.Caller{Agent: o.info.Name, Session: event.Session, Model: event.Model}, Since: o.now.UTC()}))
	case event.Kind == agent.SessionEnd:
		o.remove(turnFile)
		o.prune(s)
	case event.Kind == agent.TurnEnd && event.Subagent == "":
		o.remove(turnFile)
	}
}

func (o *observer) settleAtEvent(call *openCall) {
	event := o.event
	typed := event.Kind == agent.Prompt && len(event.Finished) == 0 && event.Subagent == ""
	finished := slices.Contains(event.Finished, call.Call)
	subagentOver := event.Kind == agent.SubagentEnd && call.Subagent != "" && call.Subagent == event.Subagent && !call.Running
	if event.Kind == agent.SubagentEnd && !subagentOver {
		return
	}
	over := event.Kind == agent.SessionEnd || finished || subagentOver || (typed && (call.Running || call.Lapsed))
	done := o.settle(call, finished)
	switch {
	case done || over:
		o.remove(call.file)
	case typed && call.Subagent == "":
		// Its closing hook may still come, if the prompt was typed while it ran.
		call.Lapsed = true
		o.keep(call)
	}
}

// settle records what a call may have done whose end no hook has reported. Started
// means that it surely was not refused. It reports whether the call can do no more.
func (o *observer) settle(call *openCall, started bool) (done bool) {
	if call.Lapsed || (call.Shell != nil && !call.writes()) {
		return false
	}
	var listed agent.Call
	hasResult := false
	if !started && !call.Running {
		listed, hasResult = o.result(call)
	}
	switch {
	case call.Shell != nil:
		o.flush(call, progress{open: !started, refused: listed.Refused})
		return listed.Refused
	case listed.Refused:
		return true
	case !hasResult:
		o.flushFileCall(call)
		return false
	}
	for _, p := range o.place(listed.Edits) {
		if p.site == call.site {
			o.closeFileCall(call, call.Caller, call.proposed(p.edits), listed.Failed)
		}
	}
	return true
}

// recoverUnseen records the file calls of a turn that no hook saw, and reports whether the turn has any calls.
func (o *observer) recoverUnseen(s *site, t *turn, open []*openCall) bool {
	from := t.Since.Truncate(time.Second)
	calls := o.listed(s, t.Session, t.Since)
	ledgers := map[*site]ledger{}
	for _, call := range calls {
		seen := slices.ContainsFunc(open, func(c *openCall) bool { return c.Session == t.Session && c.Call == call.ID })
		if call.Kind != agent.FileCall || call.Refused || call.Failed || seen {
			continue
		}
		for _, p := range o.place(call.Edits) {
			if _, ok := ledgers[p.site]; !ok {
				ledgers[p.site] = o.recent(p.site, from)
			}
			if !ledgers[p.site].has(t.Session, call.ID) {
				by := t.Caller
				by.Call = call.ID
				by.Tool = call.Tool
				o.rebuild(p, by, from)
			}
		}
	}
	return len(calls) > 0
}

func (o *observer) checkpoint(origin Origin) {
	s := o.home
	paths := s.stateFiles("")
	calls := o.openCalls(paths)
	// File calls come first, since they know their lines exactly.
	for _, call := range calls {
		if call.Shell == nil && call.site == s && o.settle(call, false) {
			o.remove(call.file)
		}
	}
	for _, t := range o.latestTurns(paths) {
		o.searchTurn(t, calls)
	}
	for _, call := range calls {
		if call.Shell != nil && !opencall.Stale(call.file, o.now) {
			o.settleHere(call, origin)
		}
	}
}

// searchTurn recovers the calls of a turn that goes on, unless its transcript is as it was at the last search.
func (o *observer) searchTurn(t *turn, open []*openCall) {
	stamp := ""
	if o.Stamp != nil {
		stamp = o.Stamp(o.home.Workspace, t.Session)
	}
	if stamp != "" && stamp == t.Searched {
		return
	}
	if !o.recoverUnseen(o.home, t, open) {
		return
	}
	t.Since = o.now.UTC()
	if o.err == nil {
		t.Searched = stamp
	}
	o.ok(workspace.WriteJSON(t.file, t))
}

// settleHere settles a call for the home checkout, which it may have made itself.
func (o *observer) settleHere(call *openCall, origin Origin) {
	started := origin.Call != "" && origin.Call == call.Call
	if call.site == o.home {
		if o.settle(call, started) {
			o.remove(call.file)
		}
		return
	}
	if _, makes := call.Shell.Clones[o.home.Root]; !makes || call.Lapsed {
		return
	}
	if clone := o.cloneCall(call, o.home.Root); clone != nil {
		o.settle(clone, started)
	}
}

func (o *observer) latestTurns(paths []string) (turns []*turn) {
	written := map[string]time.Time{}
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !strings.HasSuffix(path, turnSuffix) })
	for _, path := range paths {
		if info, err := os.Lstat(path); err == nil {
			written[path] = info.ModTime()
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return written[b].Compare(written[a]) })
	for _, path := range paths[:min(len(paths), maxTurns)] {
		// Once the journal may have forgotten a turn's calls, they would all look unseen.
		if t := o.readTurn(path); t != nil && o.now.Sub(written[path]) < forgottenAfter {
			turns = append(turns, t)
		}
	}
	return turns
}
