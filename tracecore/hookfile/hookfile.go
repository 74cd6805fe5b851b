// Package hookfile adds Trace's hooks to an agent's settings and takes them
// out again. The rest of the file keeps its bytes: the user's hooks, comments,
// indentation, byte-order mark and line ends.
package hookfile

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
)

// Set is our hooks for one agent, in a file shaped {"hooks": {EVENT: [ENTRY]}}.
type Set struct {
	// Agent tells our entries from the user's: their command starts with "trace-hook Agent".
	Agent string
	// Hooks holds at most one entry for each event.
	Hooks []Hook
	// Preamble holds the root members that the agent requires beside "hooks".
	Preamble []Member
}

// Hook is our entry for one event: a [Group], or a bare [Handler] where entries are flat.
type Hook struct {
	Event string
	Entry any
}

// Member is one name and value of a JSON object.
type Member struct {
	Name  string
	Value any
}

// Group is an entry that holds handlers.
type Group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []Handler `json:"hooks"`
}

// Handler is one command. Each agent reads only some of the fields.
type Handler struct {
	Type           string `json:"type,omitempty"`
	Name           string `json:"name,omitempty"`
	Command        string `json:"command"`
	CommandWindows string `json:"commandWindows,omitempty"`
	Matcher        string `json:"matcher,omitempty"`
	Timeout        int    `json:"timeout,omitempty"` // in the agent's own unit
	StatusMessage  string `json:"statusMessage,omitempty"`
}

// Grouped returns the hook that runs one handler for what matcher selects, or for everything.
func Grouped(event, matcher string, handler Handler) Hook {
	return Hook{event, Group{matcher, []Handler{handler}}}
}

// File returns the settings file at path that holds the set.
func (s Set) File(path string) agent.SettingsFile {
	return agent.SettingsFile{Path: path, Add: s.Add, Remove: s.Remove}
}

// Add returns the content with our current entries. New ones go after the
// user's and old ones are upgraded where they stand, because an agent may
// remember trust by position.
func (s Set) Add(current []byte) ([]byte, error) {
	doc, err := load(current)
	if err != nil {
		return nil, err
	}
	for _, hook := range s.Hooks {
		s.place(doc, hook)
	}
	for s.removeOne(doc, s.Hooks) {
	}
	return doc.bytes()
}

// Remove returns the content without our entries, and nil for a file that held nothing else.
func (s Set) Remove(current []byte) ([]byte, error) {
	doc, err := load(current)
	if err != nil {
		return nil, err
	}
	if doc.text == "" {
		return current, nil
	}
	for s.removeOne(doc, nil) {
	}
	return doc.bytes()
}

func (s Set) place(doc *document, hook Hook) {
	root := doc.root()
	hooks, found := root.member("hooks")
	if !found {
		members := slices.DeleteFunc(slices.Clone(s.Preamble), func(m Member) bool { return root.index(m.Name) >= 0 })
		for _, m := range append(members, Member{"hooks", map[string]any{hook.Event: []any{hook.Entry}}}) {
			doc.append(doc.root(), m)
		}
		return
	}
	entries, found := hooks.member(hook.Event)
	if !found {
		doc.append(hooks, Member{hook.Event, []any{hook.Entry}})
		return
	}
	if slices.ContainsFunc(entries.items(), func(entry node) bool { return satisfies(entry, hook.Entry) }) {
		return
	}
	if i := slices.IndexFunc(entries.items(), s.owns); i >= 0 {
		doc.replace(entries.items()[i], hook.Entry)
		return
	}
	doc.append(entries, Member{Value: hook.Entry})
}

// removeOne takes out one entry or handler of ours that is not wanted, and reports whether it found one.
func (s Set) removeOne(doc *document, wanted []Hook) bool {
	hooks, _ := doc.root().member("hooks")
	for e, entries := range hooks.items() {
		want := slices.IndexFunc(wanted, func(h Hook) bool { return hooks.index(h.Event) == e })
		for i, entry := range entries.items() {
			if want >= 0 && satisfies(entry, wanted[want].Entry) {
				want = -1
				continue
			}
			if s.owns(entry) {
				s.prune(doc, e, i)
				return true
			}
			handlers, _ := entry.member("hooks")
			if h := slices.IndexFunc(handlers.items(), s.owns); h >= 0 {
				doc.remove(handlers, h)
				return true
			}
		}
	}
	return false
}

// prune removes an entry, with the containers that were made for it alone.
func (s Set) prune(doc *document, event, entry int) {
	root := doc.root()
	hooks, _ := root.member("hooks")
	switch entries := hooks.items()[event]; {
	case !doc.madeFor(entries, 1):
		doc.remove(entries, entry)
	case !doc.madeFor(hooks, 1):
		doc.remove(hooks, event)
	case !s.onlyOurs(root):
		doc.remove(root, root.index("hooks"))
	case doc.madeFor(root, len(root.items())) && !root.commented():
		doc.set("")
	default:
		for range root.items() {
			doc.remove(doc.root(), len(doc.root().items())-1)
		}
	}
}

// onlyOurs reports whether the root holds nothing but the hooks and the preamble.
func (s Set) onlyOurs(root node) bool {
	others := len(root.items()) - 1
	for _, m := range s.Preamble {
		if value, found := root.member(m.Name); found && reflect.DeepEqual(value.plain(), plain(m.Value)) {
			others--
		}
	}
	return others == 0
}

// owns reports whether an entry runs our command and nothing else.
func (s Set) owns(entry node) bool {
	if handlers, found := entry.member("hooks"); found {
		items := handlers.items()
		return len(items) > 0 && !slices.ContainsFunc(items, func(h node) bool { return !s.owns(h) })
	}
	command, _ := entry.member("command")
	text, _ := command.plain().(string)
	return Runs(text, s.Agent)
}

// Runs reports whether an installed command is our hook for the named agent.
func Runs(command, name string) bool {
	return strings.HasPrefix(command+" ", program+" "+name+" ")
}

// satisfies reports whether an entry is the wanted one, perhaps with handlers of the user's beside ours.
func satisfies(entry node, want any) bool {
	group, grouped := want.(Group)
	if !grouped {
		return reflect.DeepEqual(entry.plain(), plain(want))
	}
	value, _ := entry.member("matcher")
	matcher, _ := value.plain().(string)
	handlers, _ := entry.member("hooks")
	return matcher == group.Matcher && !slices.ContainsFunc(group.Hooks, func(h Handler) bool {
		return !slices.ContainsFunc(handlers.items(), func(n node) bool { return satisfies(n, h) })
	})
}

// plain returns v as encoding/json would decode it, for comparing.
func plain(v any) (out any) {
	if data, err := json.Marshal(v); err == nil {
		_ = json.Unmarshal(data, &out)
	}
	return out
}
