package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/briefing"
	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/scan"
	"github.com/trace/trace/lessons/internal/store"
	"github.com/trace/trace/lessons/internal/text"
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
	heuristic := r.flags.Bool("tier2-only", false, "look only for errors that were corrected")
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
	if options.DryRun {
		return errors.Join(unread, r.finish(s, r.read()))
	}
	return errors.Join(unread, r.locked(func(library *store.Library) error { return r.finish(s, library) }))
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

func (r *run) finish(s *scan.Scan, library *store.Library) error {
	outcome, err := s.Finish(library, r.Redact)
	if err != nil {
		return fmt.Errorf("the scan was not recorded: %w", err)
	}
	for _, l := range outcome.New {
		r.printf("%-9s %s: %s", l.Status, l.Slug, l.Summary)
		if s.DryRun {
			r.printf("%s\n", describe(l))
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
	if outcome.Repeats > 0 && !s.DryRun {
		_, err = r.rebuild(library) // counts have changed files that the manifest is compared with
	}
	return err
}

func describe(l *lesson.Lesson) string {
	return indent(fmt.Sprintf("tools: %s; patterns: %s; confidence %v; seen %s\nproblem: %s\nsolution: %s",
		cmp.Or(strings.Join(l.ToolNames, ", "), "none"), cmp.Or(strings.Join(slices.Concat(l.CommandPatterns, l.PathPatterns), "  "), "none"),
		l.Confidence, counted(max(1, l.OccurrenceCount), "time"), strings.TrimSpace(l.Problem), l.Solution))
}

// ranked returns the candidates, those seen most widely and most surely first.
func ranked(library *store.Library) []*lesson.Lesson {
	weight := func(l *lesson.Lesson) float64 {
		return float64(max(1, l.SessionCount)*max(1, l.ProjectCount)) * l.Confidence
	}
	candidates := library.With(lesson.Candidate)
	slices.SortStableFunc(candidates, func(a, b *lesson.Lesson) int { return cmp.Compare(weight(b), weight(a)) })
	return candidates
}

func (r *run) aggregate() error {
	candidates := append([]*lesson.Lesson{}, ranked(r.read())...)
	for _, l := range candidates {
		projects := max(1, l.ProjectCount)
		l.Confidence = scan.Raise(l.Confidence, 0.1*float64(projects-1))
		l.Priority = min(10, l.Priority+projects)
	}
	return r.printJSON(map[string]any{"generatedAt": r.now, "totalCandidates": len(candidates), "candidates": candidates})
}

func (r *run) review() error {
	batch := r.flags.Uint("batch", 0, "show at most `N` candidates")
	offset := r.flags.Uint("offset", 0, "skip the first `N`")
	if err := r.parse(0); err != nil {
		return err
	}
	library := r.read()
	all := ranked(library)
	shown := all[min(*offset, uint(len(all))):]
	if *batch > 0 {
		shown = shown[:min(*batch, uint(len(shown)))]
	}
	slices.SortStableFunc(shown, func(a, b *lesson.Lesson) int {
		return briefing.CompareGroups(briefing.Group(a.Tags), briefing.Group(b.Tags))
	})
	group := ""
	for _, cluster := range clusters(shown) {
		if name := briefing.Group(cluster[0].Tags); name != group {
			group = name
			r.printf("== %s ==\n", group)
		}
		for i, l := range cluster {
			r.printVerdict(library, l)
			if i > 0 {
				r.printf("    similar to %s", cluster[0].Slug)
			}
			r.printf("")
		}
	}
	r.notef("%d of %s.", len(shown), counted(len(all), "candidate"))
	if len(shown) > 0 {
		r.notef("Next: `%s promote SLUG` or `%s archive SLUG`.", r.Name, r.Name)
	}
	return nil
}

func (r *run) printVerdict(library *store.Library, l *lesson.Lesson) {
	faults := l.Unfinished()
	faults.If(text.Length(l.Solution) < lesson.MinText, "solution must have at least %d characters", lesson.MinText)
	if alike := library.Alike(*l); alike != nil {
		faults = append(faults, "near-copy of "+alike.Slug)
	}
	outcome := "FAIL"
	label := "fails"
	if len(faults) == 0 {
		outcome = "PASS"
		label = "to mend before promoting"
		faults = l.Validate()
	}
	r.printf("%s %s: %s\n%s", outcome, l.Slug, l.Summary, describe(l))
	for _, fault := range faults {
		r.printf("    %s: %s", label, fault)
	}
}

// clusters puts each candidate with the first of its group that has a similar problem.
func clusters(candidates []*lesson.Lesson) (all [][]*lesson.Lesson) {
	words := map[*lesson.Lesson]text.Words{}
	for _, l := range candidates {
		words[l] = text.WordsOf(l.Problem)
		at := slices.IndexFunc(all, func(cluster []*lesson.Lesson) bool {
			return briefing.Group(cluster[0].Tags) == briefing.Group(l.Tags) && words[l].Similarity(words[cluster[0]]) >= lesson.Alike
		})
		if at < 0 {
			at = len(all)
			all = append(all, nil)
		}
		all[at] = append(all[at], l)
	}
	return all
}
