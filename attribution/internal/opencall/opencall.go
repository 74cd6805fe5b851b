// Package opencall is the stored state of a call that is still running.
package opencall

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/journal"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	// Version is that of the stored state.
	Version = 1
	// Suffix ends the name of each call's file.
	Suffix = ".call"
	// StaleAfter is when a call is taken to belong to a session that was killed.
	StaleAfter = 48 * time.Hour
)

// Caller is whom a fact names.
type Caller struct {
	Agent   string `json:"agent"`
	Session string `json:"session"`
	Model   string `json:"model,omitempty"`
	Call    string `json:"call,omitempty"`
	Tool    string `json:"tool,omitempty"`
}

// State is what a call found in one checkout before it ran.
type State struct {
	Version int `json:"version"`
	Caller
	Subagent string         `json:"subagent,omitempty"`
	Root     string         `json:"root"`
	Opened   time.Time      `json:"opened"`
	Cursor   journal.Cursor `json:"cursor,omitempty"`
	Targets  []Target       `json:"targets,omitempty"`
	// Edits is the input of a file call. Any other call has Shell.
	Edits Edits  `json:"edits,omitempty"`
	Shell *Shell `json:"shell,omitempty"`
	// Elsewhere lists, at home, the roots of the call's other checkouts.
	Elsewhere []string `json:"elsewhere,omitempty"`
	// Running is set when the call went on in the background after its closing hook.
	Running bool `json:"running,omitempty"`
	// Lapsed is set when a prompt has ended its claim.
	Lapsed bool `json:"lapsed,omitempty"`
}

// Target is a file that a call names.
type Target struct {
	journal.Change
	Gone  bool `json:"gone,omitempty"`  // the call means to delete it
	Whole bool `json:"whole,omitempty"` // the call replaces all of its text
}

// Shell is the state of a shell command, or of a tool that may write anything.
type Shell struct {
	// Command and Input are the call's own text. Sources are the scripts and drafts that it may use.
	Command string           `json:"command,omitempty"`
	Input   string           `json:"input,omitempty"`
	Sources []journal.Source `json:"sources,omitempty"`
	// Rest is the claim on files that the command does not name.
	Rest journal.Claim `json:"rest,omitempty"`
	// Sweeps is set when it deletes such files.
	Sweeps bool `json:"sweeps,omitempty"`
	// Compared is set when Dirty holds every file that differed from Head.
	Compared bool     `json:"compared,omitempty"`
	Head     string   `json:"head,omitempty"`
	Dirty    Files    `json:"dirty,omitempty"`
	Stashes  []string `json:"stashes,omitempty"`
	// Revs may be brought in by its git commands; Brought is what they were before.
	Revs    []string `json:"revs,omitempty"`
	Brought []string `json:"brought,omitempty"`

	Commits bool `json:"commits,omitempty"`
	// Folds is set when it can commit the working tree without a word in the reflog, as jj does.
	Folds    bool       `json:"folds,omitempty"`
	Pushes   [][]string `json:"pushes,omitempty"`
	Detaches bool       `json:"detaches,omitempty"`
	// Tracking is set when Head and Refs were read to stand in for git hooks.
	Tracking bool              `json:"tracking,omitempty"`
	Refs     map[string]string `json:"refs,omitempty"`
	// Clones holds the checkouts that it will make, with its claim in each.
	Clones map[string]journal.Claim `json:"clones,omitempty"`
}

// Edits and Files encode themselves, so that encoding/json prepares for them only if a call has any.
type (
	Edits []agent.FileEdit
	Files map[string]File
)

// MarshalJSON gives the plain list.
func (e Edits) MarshalJSON() ([]byte, error) { return json.Marshal([]agent.FileEdit(e)) }

// MarshalJSON gives the plain map.
func (f Files) MarshalJSON() ([]byte, error) { return json.Marshal(map[string]File(f)) }

// File is a file that differed from HEAD when the call began.
type File struct {
	Content  journal.Content `json:"content,omitempty"`
	Size     int64           `json:"size,omitempty"`
	Modified int64           `json:"modified,omitempty"`
}

// Stat returns the size and time of a file, or zeros if there is none.
func Stat(root, path string) File {
	info, err := os.Lstat(filepath.Join(root, path))
	if err != nil {
		return File{}
	}
	return File{Size: info.Size(), Modified: info.ModTime().UnixNano()}
}

// Dir is the folder of a clone's open calls.
func Dir(w workspace.Workspace) string { return w.Private("calls") }

// Read reads one call's file.
func Read(path string) (State, error) {
	var s State
	err := workspace.ReadJSON(path, Version, &s)
	if s.Shell == nil {
		return s, err
	}
	// The first release gave a command's changes to the call, or doubted them, without a look at the text.
	traced := func(claim journal.Claim) journal.Claim {
		if claim == journal.ClaimAll || claim == journal.ClaimDoubt {
			return journal.ClaimTraced
		}
		return claim
	}
	s.Shell.Rest = traced(s.Shell.Rest)
	for root, claim := range s.Shell.Clones {
		s.Shell.Clones[root] = traced(claim)
	}
	for i, t := range s.Targets {
		if !t.Gone {
			s.Targets[i].Claim = traced(t.Claim)
		}
	}
	return s, err
}

// Stale reports whether a file was left behind by a session that was killed.
func Stale(path string, now time.Time) bool {
	info, err := os.Lstat(path)
	return err == nil && now.Sub(info.ModTime()).Abs() > StaleAfter
}

// List returns the calls that may be writing in a checkout now.
func List(w workspace.Workspace, now time.Time) []State {
	entries, _ := os.ReadDir(Dir(w)) // Without the folder there are none.
	var open []State
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), Suffix) {
			continue
		}
		path := filepath.Join(Dir(w), entry.Name())
		s, err := Read(path)
		if err == nil && s.Root == w.Root && !s.Lapsed && !Stale(path, now) {
			open = append(open, s)
		}
	}
	return open
}

// MayHaveWritten reports whether the call can have changed a file, and returns
// the file's content before the call. That is "" where it was new or as in HEAD.
func (s State) MayHaveWritten(path string) (journal.Content, bool) {
	if i := slices.IndexFunc(s.Targets, func(t Target) bool { return t.Path == path }); i >= 0 {
		return s.Targets[i].Before, s.Targets[i].Claim != journal.ClaimNone
	}
	if s.Shell == nil || s.Shell.Rest != journal.ClaimTraced {
		return "", false
	}
	before, wasDirty := s.Shell.Dirty[path]
	now := Stat(s.Root, path)
	now.Content = before.Content
	return before.Content, !wasDirty || now != before
}
