package capture

import (
	"maps"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/journal"
)

// ledger is the latest facts of one checkout, oldest first.
type ledger []journal.Fact

// last returns the newest change to a path, with its fact.
func (l ledger) last(path string) (journal.Change, journal.Fact, bool) {
	for _, fact := range slices.Backward(l) {
		for _, change := range fact.Changes {
			if change.Path == path && !change.Late {
				return change, fact, true
			}
		}
	}
	return journal.Change{}, journal.Fact{}, false
}

// recorded is a change that was appended while a call was open.
type recorded struct {
	journal.Change
	// known is set once a fact of that call has allowed for it.
	known bool
}

// byPath sorts the changes by file, as they look to one open call.
func (l ledger) byPath(by opencall.Caller) map[string][]recorded {
	lastOwn := -1
	for n, fact := range l {
		if fact.Session == by.Session && fact.Call == by.Call {
			lastOwn = n
		}
	}
	changes := map[string][]recorded{}
	for n, fact := range l {
		for _, change := range fact.Changes {
			if !change.Late {
				changes[change.Path] = append(changes[change.Path], recorded{change, n <= lastOwn})
			}
		}
	}
	return changes
}

func (l ledger) has(session, call string) bool {
	return slices.ContainsFunc(l, func(f journal.Fact) bool { return f.Session == session && f.Call == call })
}

// since returns the facts after a cursor.
func (o *observer) since(s *site, cursor journal.Cursor) ledger {
	facts, _, _, err := s.Journal().Read(cursor)
	o.ok(err)
	return slices.DeleteFunc(facts, func(f journal.Fact) bool { return f.Root != s.Root })
}

// recent returns at least the facts from a time on. It reads backwards in
// growing steps, so that its cost does not follow the journal's size.
func (o *observer) recent(s *site, from time.Time) ledger {
	end, err := s.Journal().End()
	o.ok(err)
	days := slices.Sorted(maps.Keys(end))
	for window := int64(8 << 10); ; window *= 4 {
		cursor := maps.Clone(end)
		left := window
		for _, day := range slices.Backward(days) {
			step := min(left, end[day])
			cursor[day] = end[day] - step
			left -= step
		}
		facts, _, _, err := s.Journal().Read(cursor)
		if !o.ok(err) || left > 0 || (len(facts) > 0 && facts[0].Time.Before(from)) {
			return slices.DeleteFunc(facts, func(f journal.Fact) bool { return f.Root != s.Root })
		}
	}
}

// exclusively runs a step from reading the journal to appending to it, so that
// two calls that close at once do not both claim a change. The kernel wakes
// the next waiter: nobody polls. Where locks do not work it runs without.
func (s *site) exclusively(step func()) {
	lock := flock.New(s.Private("calls.lock"))
	if lock.Lock() != nil && os.MkdirAll(s.Private(), files.PrivateDir) == nil {
		_ = lock.Lock()
	}
	defer lock.Close()
	step()
}

func (o *observer) record(s *site, by opencall.Caller, fact journal.Fact) {
	fact.Time = o.now.UTC()
	fact.Root = s.Root
	fact.Agent = by.Agent
	fact.Session = by.Session
	fact.Model = by.Model
	fact.Call = by.Call
	fact.Tool = by.Tool
	for i, change := range fact.Changes {
		unread := slices.Contains([]journal.Content{change.Before, change.After, change.Wrote}, journal.Unread)
		mayBeItsOwn := change.Claim != journal.ClaimNone && change.Claim != journal.ClaimOnlyTraced
		if unread && mayBeItsOwn && change.After != "" {
			fact.Changes[i].Claim = journal.ClaimDoubt
		}
	}
	o.ok(s.Journal().Append(fact))
}
