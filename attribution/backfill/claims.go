package backfill

import (
	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/internal/inferred"
	"github.com/trace/trace/attribution/record"
)

// claims are the records in the making, by commit.
type claims map[string]inferred.Record

// add claims a 1-based line. The lines of a file must come in order.
func (c claims) add(commit string, time int64, path string, line int, owner record.Owner) {
	if c[commit].Files == nil {
		c[commit] = inferred.Record{Commit: commit, Time: time, Files: map[string][]inferred.Run{}}
	}
	runs := c[commit].Files[path]
	if last := len(runs) - 1; last >= 0 && runs[last].End+1 == line && runs[last].Owner == owner {
		runs[last].End = line
		return
	}
	c[commit].Files[path] = append(runs, inferred.Run{Start: line, End: line, Owner: owner})
}

func (c claims) count() Count {
	count := Count{Commits: len(c)}
	for _, r := range c {
		for _, runs := range r.Files {
			for _, run := range runs {
				count.Lines += run.End - run.Start + 1
			}
		}
	}
	return count
}

// lineState is what a commit did to one line of a file that it changed.
type lineState byte

const (
	kept lineState = iota
	// owned and open lines were added. An open one has no owner yet.
	owned
	open
)

// statesOf gives the state of each line of a commit's file.
func statesOf(commit attribution.Commit, file record.File) []lineState {
	states := make([]lineState, file.Lines)
	set := func(span record.Span, state lineState) {
		for line := span.Start; line <= span.End; line++ {
			states[line-1] = state
		}
	}
	for _, span := range file.Added {
		if span.Kind == record.Unknown {
			set(span, open)
		} else {
			set(span, owned)
		}
	}
	for _, inference := range commit.Inferred {
		if inference.Path == file.Path {
			set(inference.Span, owned)
		}
	}
	return states
}
