// Package contribution follows one session's lines forward through the records.
package contribution

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/trace/trace/attribution/internal/assign"
	"github.com/trace/trace/attribution/internal/blame"
	"github.com/trace/trace/attribution/internal/notes"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/stream"
)

// role is what a line is to one session.
type role uint8

const (
	notOurs role = iota
	byAgent
	byPerson
	// byLaterPerson is a person's line in a commit that joined. Replacing it makes no further commit join.
	byLaterPerson
	byUnknown
	byOtherAgent
)

// contribution is what has been found so far.
type contribution struct {
	session string
	commits []stream.CommitRef
	// roles has the lines of each version that holds any of the session's.
	roles     map[record.Source][]role
	files     map[string]*stream.FileChange
	generated record.Counts
}

// Of returns a session's net lines at a commit, and the number of unknown lines
// among them. Generated is what the journal knows of all that the session wrote.
func Of(ctx context.Context, history blame.History, session string, tip *objects.Commit, generated record.Counts) (stream.Changes, int, error) {
	c := &contribution{session: session, generated: generated, roles: map[record.Source][]role{}, files: map[string]*stream.FileChange{}}
	if err := c.read(ctx, history, tip); err != nil {
		return stream.Changes{}, 0, err
	}
	changes, unknown := c.at(func(path string) string { return history.Objects.BlobAt(ctx, tip.ID, path) })
	return changes, unknown, history.Objects.Err()
}

// read applies the commits from the session's first one up to the tip.
func (c *contribution) read(ctx context.Context, history blame.History, tip *objects.Commit) error {
	const day = 24 * 3600
	own := history.Notes.OfSession(ctx, c.session)
	if len(own) == 0 || tip.ID == "" {
		return nil
	}
	since := tip.Committer.Time
	if first := history.Notes.Of(ctx, own[len(own)-1]); first.Whole() {
		since = min(since, first.Record.Time)
	}
	ids, err := history.Objects.RevList(ctx, fmt.Sprintf("--max-age=%d", max(1, since-day)), tip.ID)
	if err != nil {
		return err
	}
	return history.Notes.Each(ctx, ids, func(commit *objects.Commit) error {
		if commit.Committer.Time+notes.ClockSlack < since && len(c.commits) == 0 {
			return nil
		}
		if !c.mayConcern(ctx, history, commit) {
			return nil
		}
		resolved, err := history.Records.Best(ctx, commit, "")
		if err == nil {
			c.apply(commit, resolved.Record)
		}
		return err
	})
}

// mayConcern goes by paths: a commit must change a version that has lines of the session, or have owners itself.
func (c *contribution) mayConcern(ctx context.Context, history blame.History, commit *objects.Commit) bool {
	if history.Notes.Has(ctx, commit.ID) {
		return true
	}
	changes, err := history.Objects.Changes(ctx, commit)
	holdsOurs := func(change objects.Change) bool { return c.roles[version(change.Path, change.Old)] != nil }
	return err != nil || len(commit.Parents) > 1 || slices.ContainsFunc(changes, holdsOurs) || assign.MayHaveOwners(ctx, history, commit)
}

func version(path, blob string) record.Source { return record.Source{Path: path, Blob: blob} }

func (c *contribution) apply(commit *objects.Commit, r *record.Record) {
	sessions := r.Sessions()
	own := slices.Contains(sessions, c.session)
	joins := len(sessions) == 0 && slices.ContainsFunc(r.Files, c.replacesOurs)
	if own || joins {
		c.commits = append(c.commits, stream.CommitRef{ID: commit.ID, Subject: commit.Subject()})
	}
	counts := r.Generated[c.session]
	c.generated = record.Counts{Added: max(c.generated.Added, counts.Added), Removed: max(c.generated.Removed, counts.Removed)}
	for _, file := range r.Files {
		roles := c.carry(file)
		if own || joins {
			roles = c.count(file, roles, own)
		}
		if roles != nil {
			c.roles[version(file.Path, file.Blob)] = roles
		}
	}
}

func (c *contribution) replacesOurs(file record.File) bool {
	old := c.roles[version(file.Path, file.Old)]
	return slices.ContainsFunc(file.Removed, func(span record.Span) bool {
		part := old[min(len(old), span.Start-1):min(len(old), span.End)]
		return slices.Contains(part, byAgent) || slices.Contains(part, byPerson)
	})
}

// carry returns the roles of the lines that a file keeps, or nil if it keeps none of ours.
func (c *contribution) carry(file record.File) []role {
	var roles []role
	for _, kept := range file.Kept {
		if old := c.roles[version(kept.Source.Path, kept.Source.Blob)]; kept.From <= len(old) {
			if roles == nil {
				roles = make([]role, file.Lines)
			}
			copy(roles[kept.Start-1:kept.End], old[kept.From-1:])
			if from := c.files[kept.Source.Path]; file.Old == "" && c.files[file.Path] == nil && from != nil {
				c.file(file.Path, from.Status).Sessions = slices.Clone(from.Sessions)
			}
		}
	}
	if roles != nil && slices.ContainsFunc(roles, func(s role) bool { return s != notOurs }) {
		c.file(file.Path, "modified")
	}
	return roles
}

func (c *contribution) file(path, status string) *stream.FileChange {
	if c.files[path] == nil {
		c.files[path] = &stream.FileChange{Path: path, Status: status}
	}
	return c.files[path]
}

// count adds a file of one of the session's commits.
func (c *contribution) count(file record.File, roles []role, own bool) []role {
	status := "modified"
	if file.Old == "" {
		status = "created"
	}
	change := c.file(file.Path, status)
	if roles == nil {
		roles = make([]role, file.Lines)
	}
	for _, span := range file.Added {
		copy(roles[span.Start-1:], slices.Repeat([]role{c.roleOf(span.Owner, own)}, span.Len()))
	}
	old := c.roles[version(file.Path, file.Old)]
	for _, span := range file.Removed {
		for i := span.Start - 1; i < span.End; i++ {
			switch by := c.roleOf(span.Owner, true); {
			case i < len(old) && old[i] != notOurs:
			case by == byAgent:
				change.AIRemoved++
			case by == byPerson:
				change.HumanRemoved++
			}
		}
	}
	for _, span := range slices.Concat(file.Added, file.Removed) {
		if span.Kind == record.AI && !slices.Contains(change.Sessions, span.Session) {
			change.Sessions = append(change.Sessions, span.Session)
		}
	}
	return roles
}

func (c *contribution) roleOf(owner record.Owner, own bool) role {
	switch {
	case owner.Kind == record.Unknown:
		return byUnknown
	case owner.Kind == record.AI && owner.Session == c.session:
		return byAgent
	case owner.Kind == record.AI:
		return byOtherAgent
	case own:
		return byPerson
	}
	return byLaterPerson
}

// at sums up the files as they are in the commit whose blobs blobOf gives.
func (c *contribution) at(blobOf func(path string) string) (changes stream.Changes, unknown int) {
	changes.Commits = append([]stream.CommitRef{}, c.commits...)
	code := &changes.Code
	code.GeneratedAdded = c.generated.Added
	code.GeneratedRemoved = c.generated.Removed
	for _, path := range slices.Sorted(maps.Keys(c.files)) {
		file := *c.files[path]
		blob := blobOf(path)
		if blob == "" && file.Status == "created" {
			continue
		}
		unknown += place(&file, c.roles[version(path, blob)])
		switch {
		case blob == "":
			file.Status = "deleted"
			code.FilesDeleted++
		case file.Status == "created":
			code.FilesCreated++
		default:
			code.FilesModified++
		}
		code.Added += file.Added
		code.Removed += file.Removed
		code.AIAdded += file.AIAdded
		code.AIRemoved += file.AIRemoved
		code.HumanAdded += file.HumanAdded
		code.HumanRemoved += file.HumanRemoved
		code.Files = append(code.Files, file)
	}
	return changes, unknown
}

// place fills in a file's ranges and counts, and returns the number of its unknown lines.
func place(file *stream.FileChange, roles []role) (unknown int) {
	for i, s := range roles {
		kind := string(record.Human)
		switch s {
		case byAgent:
			kind = string(record.AI)
			file.AIAdded++
		case byPerson, byLaterPerson:
			file.HumanAdded++
		case byUnknown:
			unknown++
			continue
		default:
			continue
		}
		if n := len(file.Ranges) - 1; n >= 0 && file.Ranges[n].End == i && file.Ranges[n].Attribution == kind {
			file.Ranges[n].End++
		} else {
			file.Ranges = append(file.Ranges, stream.LineRange{Start: i + 1, End: i + 1, Attribution: kind})
		}
	}
	file.Added = file.AIAdded + file.HumanAdded
	file.Removed = file.AIRemoved + file.HumanRemoved
	if file.AIAdded+file.AIRemoved > 0 {
		file.Attribution = string(record.AI)
	} else if file.Added+file.Removed > 0 {
		file.Attribution = string(record.Human)
	}
	slices.Sort(file.Sessions)
	return unknown
}
