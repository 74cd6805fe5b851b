package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/scan"
	"github.com/trace/trace/lessons/internal/store"
)

const scanHelp = `A PATH is a Claude Code transcript, a session stream or a folder of them, and "-" is
standard input. "aggregate" scans nothing, and prints the candidates as ranked JSON.
What a scan finds is redacted, and is not served until it is promoted.`

func (r *run) scan() error {
	options := scan.Options{Now: r.now, Dir: cmp.Or(r.checkout().Root, r.Dir)}
	paths := r.flags.StringArray("path", nil, "scan `PATH`")
	r.flags.BoolVar(&options.Full, "full", false, "read everything again")
	r.flags.BoolVar(&options.DryRun, "dry-run", false, "print the candidates and save nothing")
	tags := r.flags.Bool("tier1-only", false, "look only for #lesson tags")
	heuristic := r.flags.Bool("tier2-only", false, "look only for mistakes that were mended")
	verbose := r.flags.Bool("verbose", false, "name each source that is read")
	auto := r.flags.Bool("auto", false, "print nothing")
	if err := r.parse(math.MaxInt); err != nil {
		return err
	}
	switch {
	case slices.Equal(r.args, []string{"aggregate"}):
		return r.aggregate()
	case *tags && *heuristic:
		return usagef("give only one of --tier1-only and --tier2-only")
	case *tags:
		options.Only = scan.OnlyTags
	case *heuristic:
		options.Only = scan.OnlyHeuristic
	}
	if *auto {
		r.Stdout = io.Discard
		r.Stderr = io.Discard
	}
	library := r.library()
	if !options.DryRun {
		unlock, err := library.Lock(r.ctx, "scan")
		if err != nil {
			return err
		}
		defer unlock()
	}
	s := scan.New(library.Paths.Data, options)
	unread := r.gather(s, append(*paths, r.args...), library.Paths.ScanRoot)
	if *verbose {
		for _, name := range s.Read {
			r.notef("read %s", name)
		}
	}
	var outcome scan.Outcome
	finish := func(loaded *store.Library) (err error) {
		library = loaded
		outcome, err = r.finish(s, library)
		return err
	}
	var err error
	if options.DryRun {
		err = finish(r.read())
	} else {
		err = r.locked(finish)
	}
	if err != nil {
		return errors.Join(unread, err)
	}
	// This may read every session again, so other commands must not wait for it.
	history, err := s.Try(library)
	r.reportScan(s, outcome, history.Effects())
	return errors.Join(unread, err)
}

// gather reads all that it can, and returns what it could not.
func (r *run) gather(s *scan.Scan, paths []string, defaultRoot string) (unread error) {
	if len(paths) == 0 && r.Sessions != nil {
		sessions, err := r.Sessions()
		unread = err
		for _, session := range sessions {
			unread = errors.Join(unread, s.Session(scan.Session(session)))
		}
		if r.Rewrites != nil && s.Only == "" {
			unread = errors.Join(unread, s.Rewrites(r.Rewrites))
		}
		return unread
	}
	if len(paths) == 0 {
		if _, err := os.Stat(defaultRoot); err != nil {
			r.notef("Claude Code has no transcripts here: name a PATH, or - for a session stream.")
			return nil
		}
		paths = []string{defaultRoot}
	}
	for _, path := range paths {
		if path == "-" {
			unread = errors.Join(unread, s.Reader(r.Stdin))
		} else {
			unread = errors.Join(unread, s.Path(r.ctx, r.absolute(path)))
		}
	}
	return unread
}

func (r *run) finish(s *scan.Scan, library *store.Library) (scan.Outcome, error) {
	outcome, err := s.Finish(library, r.Redact)
	if err != nil {
		return outcome, fmt.Errorf("the scan was not recorded: %w", err)
	}
	if outcome.Repeats > 0 && !s.DryRun {
		_, err = r.rebuild(library) // counts have changed files that the manifest is compared with
	}
	return outcome, err
}

func (r *run) reportScan(s *scan.Scan, outcome scan.Outcome, effects map[string]scan.Effect) {
	for _, l := range ranked(outcome.New, effects) {
		r.printf("%-9s %s: %s", l.Status, l.Slug, l.Summary)
		if s.DryRun {
			r.printf("%s\n", describe(l, effects[l.ID]))
		}
	}
	r.notef("Read %s, %d unchanged: %s, %s.", counted(len(s.Read), "source"), s.Skipped,
		counted(len(outcome.New), "new candidate"), counted(outcome.Repeats, "repeat"))
	switch {
	case s.DryRun:
		r.notef("Nothing was saved.")
	case len(outcome.New) > 0:
		r.notef("Next: `%s review`.", r.Name)
	}
}

// ranked returns candidates with the best first: by their sessions, then how sure they are, then the tokens that they wasted.
func ranked(candidates []*lesson.Lesson, effects map[string]scan.Effect) []*lesson.Lesson {
	return slices.SortedStableFunc(slices.Values(candidates), func(a, b *lesson.Lesson) int {
		return cmp.Or(
			cmp.Compare(max(1, b.SessionCount), max(1, a.SessionCount)),
			cmp.Compare(b.Confidence, a.Confidence),
			cmp.Compare(effects[b.ID].Wasted, effects[a.ID].Wasted),
		)
	})
}

func effectsOf(library *store.Library) map[string]scan.Effect {
	return scan.LoadHistory(library.Paths.Data).Effects()
}

func (r *run) aggregate() error {
	library := r.read()
	candidates := append([]*lesson.Lesson{}, ranked(library.With(lesson.Candidate), effectsOf(library))...)
	for _, l := range candidates {
		projects := max(1, l.ProjectCount)
		l.Confidence = scan.Raise(l.Confidence, 0.1*float64(projects-1))
		l.Priority = min(10, l.Priority+projects)
	}
	return r.printJSON(map[string]any{"generatedAt": r.now, "totalCandidates": len(candidates), "candidates": candidates})
}
