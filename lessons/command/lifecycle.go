package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/lessons/internal/intake"
	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/store"
	"github.com/trace/trace/tracecore/files"
)

// parseIDs reads the lessons that are named by operands or by --ids.
func (r *run) parseIDs() ([]string, error) {
	ids := r.flags.StringSlice("ids", nil, "the lessons, as a comma-separated `LIST`")
	err := r.parse(math.MaxInt)
	return append(*ids, r.args...), err
}

func parsePatch(patch string) (intake.Draft, error) {
	values, err := intake.Values([]byte(patch))
	var draft intake.Draft
	if len(values) > 1 {
		err = errors.New("expected one JSON object")
	} else if err == nil {
		draft, err = intake.ParseDraft(values[0])
	}
	if err != nil {
		return nil, fmt.Errorf("--patch: %w", err)
	}
	return draft, nil
}

// revise patches a lesson and validates the outcome.
func (r *run) revise(library *store.Library, l *lesson.Lesson, patch intake.Draft) error {
	hash := l.Hash()
	faults := append(patch.Apply(l), l.Validate()...)
	if same := library.Same(*l); same != nil && l.Hash() != hash {
		faults = append(faults, "duplicate of "+same.Slug+", which has the same content")
	}
	r.resolveScope(l)
	l.UpdatedAt = r.now
	return refusal(l.Slug, faults)
}

func (r *run) edit() error {
	id := r.flags.String("id", "", "the lesson's `ID`")
	patchText := r.flags.String("patch", "", "the fields to change, as `JSON`")
	if err := r.parse(1); err != nil {
		return err
	}
	name := append(r.args, *id)[0]
	if name == "" || *patchText == "" {
		return usagef("name a lesson, and give --patch")
	}
	patch, err := parsePatch(*patchText)
	if err != nil {
		return err
	}
	return r.change(func(library *store.Library) ([]*lesson.Lesson, error) {
		found, err := r.find(library, name)
		if err == nil {
			err = r.revise(library, found[0], patch)
		}
		if err != nil {
			return nil, err
		}
		return found, nil
	})
}

func (r *run) promote() error {
	archive := r.flags.StringArray("archive", nil, "also archive a lesson, given as `ID:REASON`")
	patchText := r.flags.String("patch", "{}", "changes to make first, as `JSON` from ID to fields")
	team := r.flags.Bool("team", false, teamHelp)
	names, err := r.parseIDs()
	if err != nil {
		return err
	}
	if len(names)+len(*archive) == 0 {
		return usagef("name the lessons to promote: `%s review` lists them", r.Name)
	}
	patches, err := parsePatch(*patchText)
	if err != nil {
		return err
	}
	return r.change(func(library *store.Library) ([]*lesson.Lesson, error) {
		decided, err := r.activate(library, names, patches, *team)
		for _, item := range *archive {
			name, reason, _ := strings.Cut(item, ":")
			found, findErr := r.find(library, name)
			if err = errors.Join(err, findErr); findErr != nil {
				continue
			}
			if slices.Contains(decided, found[0]) {
				err = errors.Join(err, fmt.Errorf("%s is named twice", name))
			}
			r.setStatus(found[0], lesson.Archived, strings.TrimSpace(reason))
			decided = append(decided, found[0])
		}
		if err != nil {
			return nil, fmt.Errorf("%w\nNothing was changed. To reword a lesson, add --patch '{\"ID\": {\"solution\": \"…\"}}'", err)
		}
		return decided, r.logReview(library, decided)
	})
}

func (r *run) activate(library *store.Library, names []string, patches intake.Draft, team bool) ([]*lesson.Lesson, error) {
	found, err := r.find(library, names...)
	if err != nil {
		return nil, err
	}
	drafts := map[*lesson.Lesson]intake.Draft{}
	for name, value := range patches {
		l := library.Find(name)
		if !slices.Contains(found, l) {
			return nil, fmt.Errorf("--patch names %q, which is not being promoted", name)
		}
		drafts[l], err = intake.ParseDraft(value)
		if err != nil {
			return nil, fmt.Errorf("--patch for %s: %w", name, err)
		}
	}
	for _, l := range found {
		err = errors.Join(err, r.activateOne(library, l, drafts[l], team))
	}
	return found, err
}

func (r *run) activateOne(library *store.Library, l *lesson.Lesson, patch intake.Draft, team bool) error {
	// A person's yes is worth more than a scan's guess, and what is promoted must be served.
	l.Confidence = max(l.Confidence, lesson.Trusted)
	if patch["trigger"] != nil && l.Source == lesson.FromMistakes {
		l.Type = lesson.Hint
		l.ToolNames = []string{"Bash"}
		l.PathPatterns = nil
	}
	err := r.revise(library, l, patch)
	r.setStatus(l, lesson.Active, "")
	l.Team = l.Team || team
	l.ReviewedAt = r.now
	return err
}

func (r *run) logReview(library *store.Library, decided []*lesson.Lesson) error {
	decisions := map[string]string{}
	for _, l := range decided {
		decisions[l.Slug] = l.Status
	}
	line, _ := json.Marshal(map[string]any{"version": 1, "at": r.now, "decisions": decisions}) // these always encode
	return files.Append(filepath.Join(library.Paths.Data, "reviews.jsonl"), append(line, '\n'))
}

func (r *run) setStatus(l *lesson.Lesson, status, reason string) {
	l.Status = status
	l.UpdatedAt = r.now
	l.ArchiveReason = reason
	l.ArchivedAt = time.Time{}
	if status == lesson.Archived {
		l.ArchivedAt = r.now
	}
}

func (r *run) archive() error {
	reason := r.flags.String("reason", "", "why, as `TEXT`")
	return r.move(lesson.Archived, reason, lesson.Statuses()...)
}

func (r *run) disable() error {
	return r.move(lesson.Disabled, new(string), lesson.Active, lesson.Disabled)
}

func (r *run) restore() error {
	return r.move(lesson.Active, new(string), lesson.Archived, lesson.Disabled, lesson.Active)
}

// move gives the named lessons a status, if all of them have one that allows it.
func (r *run) move(to string, reason *string, from ...string) error {
	names, err := r.parseIDs()
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return usagef("name the lessons to %s", r.spec.name)
	}
	return r.change(func(library *store.Library) ([]*lesson.Lesson, error) {
		found, err := r.find(library, names...)
		for _, l := range found {
			if !slices.Contains(from, l.Status) {
				return nil, fmt.Errorf("cannot %s %s, whose status is %s: promote it first", r.spec.name, l.Slug, l.Status)
			}
			r.setStatus(l, to, *reason)
		}
		return found, err
	})
}

func (r *run) purge() error {
	below := r.flags.Float64("below-conf", 0, "archive the candidates with a confidence under `N`")
	dryRun := r.flags.Bool("dry-run", false, "only list them")
	if err := r.parse(0); err != nil {
		return err
	}
	if inRange := *below > 0 && *below <= 1; !inRange {
		return usagef("give --below-conf a number above 0, up to 1")
	}
	return r.change(func(library *store.Library) (weak []*lesson.Lesson, _ error) {
		for _, l := range library.With(lesson.Candidate) {
			switch {
			case l.Confidence >= *below:
			case *dryRun:
				r.printf("would archive %s (%v)", l.Slug, l.Confidence)
			default:
				r.setStatus(l, lesson.Archived, fmt.Sprint("confidence under ", *below))
				weak = append(weak, l)
			}
		}
		return weak, nil
	})
}
