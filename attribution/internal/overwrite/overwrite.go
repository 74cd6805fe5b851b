// Package overwrite finds agents' lines that a person replaced before any commit held them.
package overwrite

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/journal"
	"github.com/trace/trace/tracecore/workspace"
)

// run is a file as a run of calls left it, with no change by a person between them.
type run struct {
	path    string
	since   time.Time
	content journal.Content
	steps   []step
}

type step struct {
	fact   journal.Fact
	change journal.Change
}

// Place is a run of an agent's lines, with what stands there instead.
type Place struct {
	Path          string
	Agent         record.Owner
	Before, After string
}

type finder struct {
	ctx         context.Context
	ws          workspace.Workspace
	undidItself func(session string, since time.Time) bool
}

// Find reads the journal. It leaves out the lines of a session that may have undone them itself.
func Find(ctx context.Context, ws workspace.Workspace, undidItself func(session string, since time.Time) bool) ([]Place, error) {
	f := finder{ctx, ws, undidItself}
	facts, _, _, err := f.ws.Journal().Read(nil)
	var found []Place
	runs := map[string]*run{}
	for _, fact := range facts {
		if fact.Root != f.ws.Root {
			continue
		}
		for _, change := range fact.Changes {
			if change.Late {
				continue
			}
			d := runs[change.Path]
			if d != nil && change.From == "" && f.differ(d.content, change.Before) {
				if next, ok := f.text(change.Before); ok {
					found = append(found, f.overwrite(d, next)...)
				}
				d = nil
			}
			if d == nil {
				d = &run{path: change.Path, since: fact.Time}
			}
			d.content = change.After
			d.steps = append(d.steps, step{fact, change})
			runs[change.Path] = d
		}
	}
	// The person may still be at work on a file that differs from the last commit.
	unfinished, _ := f.ws.Git().Output(f.ctx, "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--ignored", "--untracked-files=normal")
	for _, path := range slices.Sorted(maps.Keys(runs)) {
		next, readErr := files.ReadLimited(filepath.Join(f.ws.Root, path), journal.MaxContent)
		if readErr == nil && journal.Hash(next) != runs[path].content && !listed(string(unfinished), path) {
			found = append(found, f.overwrite(runs[path], string(next))...)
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
func (f finder) differ(a, b journal.Content) bool {
	if a == b {
		return false
	}
	first, _ := f.text(a)
	second, _ := f.text(b)
	return first != second
}

// text is false for a file that does not exist, and for a version that is not to be had.
func (f finder) text(name journal.Content) (string, bool) {
	if id, ok := name.Blob(); ok {
		data, err := f.ws.Git().Output(f.ctx, "cat-file", "blob", id)
		return string(data), err == nil
	}
	data, err := f.ws.Journal().Load(name)
	return string(data), err == nil
}

// overwrite compares a run with the next version of its file.
func (f finder) overwrite(d *run, next string) []Place {
	last, _ := f.text(d.content)
	gone := missing(slices.Collect(strings.Lines(last)), next)
	var owner record.Owner
	written := map[string]bool{}
	for _, s := range d.steps {
		if len(gone) == 0 {
			return nil
		}
		before, known := f.text(s.change.Before)
		wrote := s.change.After
		if s.change.Claim == journal.ClaimInput {
			wrote = s.change.Wrote
		} else if s.change.Claim == journal.ClaimTraced && len(s.fact.Sources) > 0 {
			wrote = s.fact.Sources[0].Content // The call's own text.
		} else if s.change.Claim != journal.ClaimAll {
			continue
		}
		if !known && s.change.Before != "" {
			continue
		}
		after, _ := f.text(s.change.After)
		input, _ := f.text(wrote)
		input = squeeze(input)
		for _, line := range missing(gone, before) {
			// An edit's input may be only a part of the line.
			if key := squeeze(line); strings.Contains(after, line) && (strings.Contains(input, key) || (input != "" && strings.Contains(key, input))) {
				written[line] = true
				owner = record.NewOwner(s.fact.Session, s.fact.Agent, s.fact.Model, s.fact.Call)
			}
		}
	}
	gone = slices.DeleteFunc(gone, func(line string) bool { return !written[line] })
	if len(gone) == 0 {
		return nil
	}
	// What a commit or a stash holds was not thrown away: the person may only have changed branches.
	history, err := f.ws.Git().Output(f.ctx, "--literal-pathspecs", "log", "--all", "--reflog", "--full-history", "-m", "--root", "--patch",
		"--no-color", "--no-ext-diff", "--no-textconv", "--format=", "--since="+d.since.Add(-time.Minute).Format(time.RFC3339), "--", d.path)
	gone = missing(gone, strings.ReplaceAll(string(history), "\n+", "\n"))
	if err != nil || len(gone) == 0 || f.undidItself(owner.Session, d.since) {
		return nil
	}
	instead := missing(slices.Collect(strings.Lines(next)), last)
	return []Place{{Agent: owner, Path: d.path, Before: strings.Join(gone, ""), After: strings.Join(instead, "")}}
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
