package record

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/tracecore/journal"
)

const (
	maxName  = 512
	maxPath  = 4096
	maxCount = 1 << 30
	// A counted file cannot have more lines than bytes.
	maxLines = journal.MaxContent
)

// NewOwner returns the owner for a call, with its names made fit for a record.
func NewOwner(session, agent, model, call string) Owner {
	session = cleanName(session)
	if session == "" {
		return Owner{Kind: Unknown}
	}
	return Owner{Kind: AI, Session: session, Agent: cleanName(agent), Model: cleanName(model), Call: cleanName(call)}
}

func cleanName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '_'
		}
		return r
	}, strings.ToValidUTF8(name[:min(len(name), maxName)], ""))
}

func validOwner(o Owner) bool {
	return o == Owner{Kind: Human} || o == NewOwner(o.Session, o.Agent, o.Model, o.Call)
}

func validID(id string) bool {
	return (len(id) == 40 || len(id) == 64) && strings.Trim(id, "0123456789abcdef") == ""
}

func validPath(path string) bool {
	for part := range strings.SplitSeq(path, "/") {
		if part == "" || part == "." || part == ".." || strings.EqualFold(part, ".git") {
			return false
		}
	}
	return len(path) <= maxPath && !strings.Contains(path, "\x00")
}

func (r Record) validate() error {
	if !validID(r.Commit) || !validID(r.Tree) {
		return errors.New("it names no commit and tree")
	}
	for i, file := range r.Files {
		if !validPath(file.Path) || (i > 0 && r.Files[i-1].Path >= file.Path) {
			return fmt.Errorf("the path %.80q is not valid, or is out of order", file.Path)
		}
		if err := errors.Join(file.validateRanges(), file.validateSums()); err != nil {
			return fmt.Errorf("%.80q: %w", file.Path, err)
		}
	}
	for _, left := range r.LeftOut {
		if !validPath(left.Path) || !slices.Contains([]string{Binary, Oversized, Generated, Lockfile, Missing}, left.Reason) {
			return fmt.Errorf("the left-out file %.80q is not valid", left.Path)
		}
	}
	for session, c := range r.Generated {
		if cleanName(session) != session || min(c.Added, c.Removed) < 0 || max(c.Added, c.Removed) > maxCount {
			return errors.New("a generated count is not valid")
		}
	}
	return nil
}

func (f File) validateRanges() error {
	if (f.Old != "" && !validID(f.Old)) || (f.Blob != "" && !validID(f.Blob)) || (f.Blob == "" && f.Lines != 0) || f.Lines > maxLines {
		return errors.New("its blobs are not valid")
	}
	next := 1
	for kept, added := f.Kept, f.Added; len(kept)+len(added) > 0; {
		switch {
		case len(added) > 0 && added[0].Start == next && added[0].End >= next && added[0].End <= f.Lines:
			next = added[0].End + 1
			added = added[1:]
		case len(kept) > 0 && kept[0].Start == next && kept[0].End >= next && kept[0].End <= f.Lines:
			if k := kept[0]; k.From < 1 || k.From > maxLines || !f.validSource(k.Source) {
				return errors.New("a source is not valid")
			}
			next = kept[0].End + 1
			kept = kept[1:]
		default:
			return errors.New("its ranges overlap or leave a gap")
		}
	}
	if next != f.Lines+1 {
		return errors.New("its ranges do not cover it")
	}
	return nil
}

func (f File) validSource(s Source) bool {
	isOld := f.Old != "" && s.Path == f.Path && s.Blob == f.Old
	return s.Parent >= 0 && (isOld || (validPath(s.Path) && validID(s.Blob)))
}

func (f File) validateSums() error {
	last, byAgents := 0, 0
	for _, span := range f.Removed {
		if span.Start <= last || span.End < span.Start || span.End > maxLines {
			return errors.New("its removed ranges overlap")
		}
		last = span.End
		if span.Kind == AI {
			byAgents += span.Len()
		}
	}
	ok := len(f.RemovedSums) == 2*lines.SumSize*byAgents
	for _, s := range f.Sums {
		ok = ok && s.Start >= 1 && len(s.Data)%lines.SumSize == 0 && s.Start-1 <= f.Lines-len(s.Data)/lines.SumSize
	}
	if !ok {
		return errors.New("its digests do not fit its ranges")
	}
	return nil
}
