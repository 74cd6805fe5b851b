package lessonscmd

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/cli/internal/recording"
	"github.com/trace/trace/lessons/mine"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/journal"
	"github.com/trace/trace/tracecore/workspace"
)

// draft is a file as a run of calls left it, with no change by a person between them.
type draft struct {
	path    string
	since   time.Time
	content journal.Content
	steps   []step
}

type step struct {
	fact   journal.Fact
	change journal.Change
}

// overwrites lists agents' lines that a person replaced or threw away before
// any commit held them. Only the journal knows of those.
func (c clone) overwrites(w workspace.Workspace) ([]mine.Rewrite, error) {
	facts, _, _, err := w.Journal().Read(nil)
	var found []mine.Rewrite
	drafts := map[string]*draft{}
	for _, fact := range facts {
		if fact.Root != w.Root {
			continue
		}
		for _, change := range fact.Changes {
			d := drafts[change.Path]
			if d != nil && change.From == "" && c.differ(w, d.content, change.Before) {
				if next, ok := c.text(w, change.Before); ok {
					found = append(found, c.overwrite(w, d, next)...)
				}
				d = nil
			}
			if d == nil {
				d = &draft{path: change.Path, since: fact.Time}
			}
			d.content, d.steps, drafts[change.Path] = change.After, append(d.steps, step{fact, change}), d
		}
	}
	// The person may still be at work on a file that differs from the last commit.
	unfinished, _ := w.Git().Output(c.ctx, "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--ignored", "--untracked-files=normal")
	for _, path := range slices.Sorted(maps.Keys(drafts)) {
		next, readErr := files.ReadLimited(filepath.Join(w.Root, path), journal.MaxContent)
		if readErr == nil && journal.Hash(next) != drafts[path].content && !listed(string(unfinished), path) {
			found = append(found, c.overwrite(w, drafts[path], string(next))...)
		}
	}
	return found, err
}

// listed reports whether the output of git status names a path, or a folder above it.
func listed(status, path string) bool {
	return slices.ContainsFunc(strings.Split(status, "\x00"), func(entry string) bool {
		name := entry[min(len(entry), len("?? ")):]
		return name == path || (strings.HasSuffix(name, "/") && strings.HasPrefix(path, name))
	})
}

// differ also knows one content under its two kinds of name.
func (c clone) differ(w workspace.Workspace, a, b journal.Content) bool {
	if a == b {
		return false
	}
	first, _ := c.text(w, a)
	second, _ := c.text(w, b)
	return first != second
}

// text is false for a file that does not exist, and for a version that is not at hand.
func (c clone) text(w workspace.Workspace, name journal.Content) (string, bool) {
	if id, ok := name.Blob(); ok {
		data, err := w.Git().Output(c.ctx, "cat-file", "blob", id)
		return string(data), err == nil
	}
	data, err := w.Journal().Load(name)
	return string(data), err == nil
}

// overwrite compares a draft with the next version of its file.
func (c clone) overwrite(w workspace.Workspace, d *draft, next string) []mine.Rewrite {
	last, _ := c.text(w, d.content)
	gone := missing(slices.Collect(strings.Lines(last)), next)
	var origin mine.Origin
	written := map[string]bool{}
	for _, s := range d.steps {
		if len(gone) == 0 {
			return nil
		}
		before, known := c.text(w, s.change.Before)
		wrote := s.change.After
		if s.change.Claim == journal.ClaimInput {
			wrote = s.change.Wrote
		} else if s.change.Claim != journal.ClaimAll {
			continue
		}
		if !known && s.change.Before != "" {
			continue
		}
		after, _ := c.text(w, s.change.After)
		input, _ := c.text(w, wrote)
		input = squeeze(input)
		for _, line := range missing(gone, before) {
			// An edit's input may be only a part of the line.
			if key := squeeze(line); strings.Contains(after, line) && (strings.Contains(input, key) || (input != "" && strings.Contains(key, input))) {
				written[line] = true
				origin = mine.Origin{Session: s.fact.Session, Dir: w.Primary, Message: s.fact.Call}
			}
		}
	}
	gone = slices.DeleteFunc(gone, func(line string) bool { return !written[line] })
	if len(gone) == 0 {
		return nil
	}
	// What a commit or a stash holds was not thrown away: the person may only have changed branches.
	history, err := w.Git().Output(c.ctx, "--literal-pathspecs", "log", "--all", "--reflog", "--full-history", "-m", "--root", "--patch",
		"--no-color", "--no-ext-diff", "--no-textconv", "--format=", "--since="+d.since.Add(-time.Minute).Format(time.RFC3339), "--", d.path)
	gone = missing(gone, strings.ReplaceAll(string(history), "\n+", "\n"))
	if err != nil || len(gone) == 0 || c.undidItself(w, origin.Session, d.since) {
		return nil
	}
	instead := missing(slices.Collect(strings.Lines(next)), last)
	return []mine.Rewrite{{Origin: origin, Path: d.path, Before: strings.Join(gone, ""), After: strings.Join(instead, "")}}
}

// undidItself reports whether a session may have discarded its own work with
// git, which the journal does not record, since git is no author.
func (c clone) undidItself(w workspace.Workspace, session string, since time.Time) (undid bool) {
	recorded, err := recording.Session(w, session)
	if err != nil {
		return true
	}
	transcript, _ := recorded.Transcript(c.ctx) // listing the sessions has reported any fault
	_, _ = recorded.Provider.Read(c.ctx, transcript, func(entry agent.Entry) error {
		for _, turn := range mine.Turns(entry.JSON) {
			words := strings.Fields(turn.Trigger)
			undid = undid || (turn.Kind == mine.ToolCall && (turn.Time.IsZero() || turn.Time.After(since.Add(-time.Second))) && slices.Contains(words, "git") &&
				slices.ContainsFunc([]string{"restore", "checkout", "reset", "stash", "switch"}, func(verb string) bool { return slices.Contains(words, verb) }))
		}
		return nil
	})
	return undid
}

// maxMissing bounds the searches in one text. A candidate holds fewer lines than this.
const maxMissing = 200

// missing returns the lines that a text does not hold in any layout.
func missing(lines []string, text string) (absent []string) {
	whole := squeeze(text)
	present := map[string]bool{}
	for line := range strings.Lines(text) {
		present[squeeze(line)] = true
	}
	for _, line := range lines {
		if key := squeeze(line); len(absent) < maxMissing && !present[key] && !strings.Contains(whole, key) {
			absent = append(absent, line)
		}
	}
	return absent
}

// squeeze leaves out what formatters change.
func squeeze(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\r\n,;'\"", r) {
			return -1
		}
		return r
	}, text)
}
