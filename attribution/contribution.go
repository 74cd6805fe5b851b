package attribution

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/stream"
)

// share is what a line is to one session.
type share uint8

const (
	notOurs share = iota
	byAgent
	byPerson
	// byLaterPerson is a person's line in a commit that joined. Replacing it makes no further commit join.
	byLaterPerson
	byUnknown
	byOtherAgent
)

// contribution follows one session's lines forward through the records.
type contribution struct {
	session string
	commits []stream.CommitRef
	// shares has the lines of each version that holds any of the session's.
	shares    map[record.Source][]share
	files     map[string]*stream.FileChange
	generated record.Counts
}

// contributionOf returns a session's net lines at a commit, and the number of unknown lines among them.
func (r *Repository) contributionOf(ctx context.Context, session string, tip *objects.Commit) (stream.Changes, int, error) {
	c := &contribution{session: session, shares: map[record.Source][]share{}, files: map[string]*stream.FileChange{}}
	r.clone.catchUp(ctx)
	if ledger := r.clone.claims(ctx); ledger != nil {
		c.generated = ledger.Generated(session)
	}
	own := r.notes.index(ctx).naming("/"+session, math.MaxInt64, -1)
	var err error
	if len(own) > 0 && tip.ID != "" {
		since := tip.Committer.Time
		if first := r.notes.of(ctx, own[len(own)-1]); first != nil && first.record != nil {
			since = min(since, first.record.Time)
		}
		var ids []string
		ids, err = r.list(ctx, fmt.Sprintf("--max-age=%d", max(1, since-24*3600)), tip.ID)
		if err == nil {
			err = r.each(ctx, ids, func(commit *objects.Commit) error {
				if commit.Committer.Time+clockSlack < since && len(c.commits) == 0 {
					return nil
				}
				resolved, err := r.resolve(ctx, commit)
				if err == nil {
					c.apply(commit, resolved.record)
				}
				return err
			})
		}
	}
	changes, unknown := c.at(func(path string) string { return r.blobAt(ctx, tip.ID, path) })
	return changes, unknown, err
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
		shares := c.carry(file)
		if own || joins {
			shares = c.count(file, shares, own)
		}
		if shares != nil {
			c.shares[version(file.Path, file.Blob)] = shares
		}
	}
}

func (c *contribution) replacesOurs(file record.File) bool {
	old := c.shares[version(file.Path, file.Old)]
	return slices.ContainsFunc(file.Removed, func(span record.Span) bool {
		part := old[min(len(old), span.Start-1):min(len(old), span.End)]
		return slices.Contains(part, byAgent) || slices.Contains(part, byPerson)
	})
}

// carry returns the shares of the lines that a file keeps, or nil if it keeps none of ours.
func (c *contribution) carry(file record.File) []share {
	var shares []share
	for _, kept := range file.Kept {
		if old := c.shares[version(kept.Source.Path, kept.Source.Blob)]; kept.From <= len(old) {
			if shares == nil {
				shares = make([]share, file.Lines)
			}
			copy(shares[kept.Start-1:kept.End], old[kept.From-1:])
			if from := c.files[kept.Source.Path]; file.Old == "" && c.files[file.Path] == nil && from != nil {
				c.file(file.Path, from.Status).Sessions = slices.Clone(from.Sessions)
			}
		}
	}
	if shares != nil && slices.ContainsFunc(shares, func(s share) bool { return s != notOurs }) {
		c.file(file.Path, "modified")
	}
	return shares
}

func (c *contribution) file(path, status string) *stream.FileChange {
	if c.files[path] == nil {
		c.files[path] = &stream.FileChange{Path: path, Status: status}
	}
	return c.files[path]
}

// count adds a file of one of the session's commits.
func (c *contribution) count(file record.File, shares []share, own bool) []share {
	status := "modified"
	if file.Old == "" {
		status = "created"
	}
	change := c.file(file.Path, status)
	if shares == nil {
		shares = make([]share, file.Lines)
	}
	for _, span := range file.Added {
		copy(shares[span.Start-1:], slices.Repeat([]share{c.shareOf(span.Owner, own)}, span.Len()))
	}
	old := c.shares[version(file.Path, file.Old)]
	for _, span := range file.Removed {
		for i := span.Start - 1; i < span.End; i++ {
			switch by := c.shareOf(span.Owner, true); {
			case i < len(old) && old[i] != notOurs:
			case by == byAgent:
				change.AIRemoved++
			case by == byPerson:
				change.HumanRemoved++
			}
		}
	}
	for _, span := range slices.Concat(file.Added, file.Removed) {
		if span.Kind == AI && !slices.Contains(change.Sessions, span.Session) {
			change.Sessions = append(change.Sessions, span.Session)
		}
	}
	return shares
}

func (c *contribution) shareOf(owner Owner, own bool) share {
	switch {
	case owner.Kind == Unknown:
		return byUnknown
	case owner.Kind == AI && owner.Session == c.session:
		return byAgent
	case owner.Kind == AI:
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
		unknown += place(&file, c.shares[version(path, blob)])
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
func place(file *stream.FileChange, shares []share) (unknown int) {
	for i, s := range shares {
		kind := string(Human)
		switch s {
		case byAgent:
			kind = string(AI)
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
		file.Attribution = string(AI)
	} else if file.Added+file.Removed > 0 {
		file.Attribution = string(Human)
	}
	slices.Sort(file.Sessions)
	return unknown
}
