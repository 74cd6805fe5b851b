package capture

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution/capture/internal/worktree"
	"github.com/trace/trace/tracecore/journal"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	stateVersion = 1
	callSuffix   = ".call"
	turnSuffix   = ".turn"
	staleAfter   = 48 * time.Hour
	// forgottenAfter is just short of how long the journal keeps a fact.
	forgottenAfter = 28 * 24 * time.Hour
)

// caller is whom a fact names.
type caller struct {
	Agent   string `json:"agent"`
	Session string `json:"session"`
	Model   string `json:"model,omitempty"`
	Call    string `json:"call,omitempty"`
	Tool    string `json:"tool,omitempty"`
}

// openCall is what a call found in one checkout before it ran.
type openCall struct {
	Version int `json:"version"`
	caller
	Subagent string         `json:"subagent,omitempty"`
	Root     string         `json:"root"`
	Opened   time.Time      `json:"opened"`
	Cursor   journal.Cursor `json:"cursor,omitempty"`
	Targets  []target       `json:"targets,omitempty"`
	Shell    *shellState    `json:"shell,omitempty"`
	// Elsewhere lists, at home, the roots of the call's other checkouts.
	Elsewhere []string `json:"elsewhere,omitempty"`
	// Running is set when the call went on in the background after its closing hook.
	Running bool `json:"running,omitempty"`
	// Lapsed is set when a prompt has ended its claim.
	Lapsed bool `json:"lapsed,omitempty"`

	site *site
	file string
}

// target is a file that a call names.
type target struct {
	journal.Change
	Gone  bool `json:"gone,omitempty"`  // the call means to delete it
	Whole bool `json:"whole,omitempty"` // the call replaces all of its text
}

// shellState is the part of an open call that only a shell command has.
type shellState struct {
	// Command is kept for a call that writes, to tell its words from a person's.
	Command string `json:"command,omitempty"`
	// Rest is the claim on files that the command does not name.
	Rest journal.Claim `json:"rest,omitempty"`
	// Sweeps is set when it deletes such files.
	Sweeps bool `json:"sweeps,omitempty"`
	// Compared is set when Dirty holds every file that differed from Head.
	Compared bool                 `json:"compared,omitempty"`
	Head     string               `json:"head,omitempty"`
	Dirty    map[string]dirtyFile `json:"dirty,omitempty"`
	Stashes  []string             `json:"stashes,omitempty"`
	// Revs may be brought in by its git commands; Brought is what they were before.
	Revs    []string `json:"revs,omitempty"`
	Brought []string `json:"brought,omitempty"`

	Commits  bool       `json:"commits,omitempty"`
	Pushes   [][]string `json:"pushes,omitempty"`
	Detaches bool       `json:"detaches,omitempty"`
	// Tracking is set when Head and Refs were read to stand in for git hooks.
	Tracking bool          `json:"tracking,omitempty"`
	Refs     worktree.Refs `json:"refs,omitempty"`
	// Clones holds the checkouts that it will make, with its claim in each.
	Clones map[string]journal.Claim `json:"clones,omitempty"`
}

type dirtyFile struct {
	Content  journal.Content `json:"content,omitempty"`
	Size     int64           `json:"size,omitempty"`
	Modified int64           `json:"modified,omitempty"`
}

// shortHash makes a file name of ids, which may hold any bytes.
func shortHash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:10])
}

func (s *site) callsDir() string { return s.Private("calls") }

// stateFile starts with the session, so that a listing finds its files without reading any.
func (s *site) stateFile(session, call, suffix string) string {
	return filepath.Join(s.callsDir(), shortHash(session)+"-"+shortHash(s.Root, call)+suffix)
}

func (o *observer) caller() caller {
	return caller{Agent: o.info.Name, Session: o.event.Session, Model: o.event.Model, Call: o.event.Call.ID, Tool: o.event.Call.Tool}
}

// opening collects the open calls of one event, one for each site.
type opening struct {
	*observer
	calls []*openCall
}

func (o *opening) at(s *site) *openCall {
	if i := slices.IndexFunc(o.calls, func(c *openCall) bool { return c.site == s }); i >= 0 {
		return o.calls[i]
	}
	// The cursor comes before any content, so that no change falls between the two.
	cursor, err := s.Journal().End()
	o.ok(err)
	call := &openCall{
		Version: stateVersion, caller: o.caller(), Subagent: o.event.Subagent, Root: s.Root, Opened: o.now, Cursor: cursor,
		site: s, file: s.stateFile(o.event.Session, o.event.Call.ID, callSuffix),
	}
	o.calls = append(o.calls, call)
	return call
}

// store writes the calls. Home lists the others, because the folder that an agent reports can change during a call.
func (o *opening) store() {
	for _, call := range o.calls {
		if call.site != o.home && o.home != nil {
			home := o.at(o.home)
			home.Elsewhere = append(home.Elsewhere, call.Root)
		}
	}
	for _, call := range o.calls {
		o.ok(workspace.WriteJSON(call.file, call))
	}
}

// readState drops a damaged file, so that it is reported only once.
func readState(path string, state any) error {
	err := workspace.ReadJSON(path, stateVersion, state)
	if errors.Is(err, workspace.ErrDamaged) {
		_ = os.Remove(path)
	}
	return err
}

func (o *observer) readCall(path string) *openCall {
	call := &openCall{file: path}
	if err := readState(path, call); errors.Is(err, fs.ErrNotExist) || !o.ok(err) {
		return nil
	}
	call.site = o.siteOf(call.Root)
	if call.site == nil || call.site.Root != call.Root {
		return nil
	}
	return call
}

func (o *observer) openAt(s *site, session, id string) *openCall {
	if s == nil {
		return nil
	}
	return o.readCall(s.stateFile(session, id, callSuffix))
}

// stateFiles lists the files of one session, or of all for "".
func (s *site) stateFiles(session string) (paths []string) {
	entries, _ := os.ReadDir(s.callsDir())
	prefix := shortHash(session)
	for _, entry := range entries {
		if session == "" || strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, filepath.Join(s.callsDir(), entry.Name()))
		}
	}
	return paths
}

// openCalls reads the calls among the files, oldest first.
func (o *observer) openCalls(paths []string) (calls []*openCall) {
	for _, path := range paths {
		if strings.HasSuffix(path, callSuffix) {
			if call := o.readCall(path); call != nil {
				calls = append(calls, call)
			}
		}
	}
	slices.SortStableFunc(calls, func(a, b *openCall) int { return a.Opened.Compare(b.Opened) })
	return calls
}

func (o *observer) remove(path string) {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		o.ok(err)
	}
}

// prune drops what killed sessions have left behind.
func (o *observer) prune(s *site) {
	for _, path := range s.stateFiles("") {
		if info, err := os.Lstat(path); err == nil && o.now.Sub(info.ModTime()).Abs() > staleAfter {
			o.remove(path)
		}
	}
}
