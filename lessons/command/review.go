package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/intake"
	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/scan"
	"github.com/trace/trace/lessons/internal/store"
	"github.com/trace/trace/lessons/internal/text"
)

const reviewHelp = `On a terminal it shows one candidate at a time, best first, to keep, edit or drop.
Elsewhere it lists them and changes nothing. A candidate that passes can be promoted as it is.`

func (r *run) review() error {
	batch := r.flags.Uint("batch", 0, "show at most `N` candidates")
	offset := r.flags.Uint("offset", 0, "skip the first `N`")
	r.flags.Bool("team", false, "what you keep on a terminal, "+teamHelp)
	if err := r.parse(0); err != nil {
		return err
	}
	library := r.read()
	effects := effectsOf(library)
	all := ranked(library.With(lesson.Candidate), effects)
	shown := all[min(*offset, uint(len(all))):]
	if *batch > 0 {
		shown = shown[:min(*batch, uint(len(shown)))]
	}
	if r.onTerminal() && len(shown) > 0 {
		return r.reviewInTurn(shown, effects)
	}
	for _, l := range shown {
		verdict := "PASS"
		faults := obstacles(library, l)
		if len(faults) > 0 {
			verdict = "FAIL"
		}
		r.printf("%s %s: %s\n%s", verdict, l.Slug, l.Summary, describe(l, effects[l.ID]))
		for _, fault := range faults {
			r.printf("    fails: %s", fault)
		}
		r.printf("")
	}
	r.notef("%d of %s.", len(shown), counted(len(all), "candidate"))
	if len(shown) > 0 {
		r.notef("Next: `%s promote SLUG` or `%s archive SLUG`.", r.Name, r.Name)
	}
	return nil
}

// obstacles lists why a candidate should not be promoted as it is.
func obstacles(library *store.Library, l *lesson.Lesson) lesson.Faults {
	faults := l.Validate()
	faults.If(lesson.OnCall(l.Type) && len(l.ToolNames) == 0, "it names no tool, so it would never fire")
	// Mined problems share their wording, and are told apart by their mistake.
	if alike := library.Alike(*l); alike != nil && l.Source != lesson.FromMistakes {
		faults = append(faults, "near-copy of "+alike.Slug)
	}
	return faults
}

// describe gives a candidate in a few lines, with its evidence.
func describe(l *lesson.Lesson, effect scan.Effect) string {
	const longest = 300
	brief := func(s string) string { return text.Excerpt(strings.Join(strings.Fields(s), " "), longest) }
	seen := "in " + counted(max(1, l.SessionCount), "session")
	if effect.Wasted > 0 {
		seen += fmt.Sprintf(", about %d tokens wasted", effect.Wasted)
	}
	fires := "at the start of each session"
	if lesson.OnCall(l.Type) {
		patterns := slices.Concat(l.CommandPatterns, l.PathPatterns)
		fires = fmt.Sprintf("%s %s; would have fired at %s, %d rightly", strings.Join(l.ToolNames, ", "), strings.Join(patterns, " "), counted(effect.Fired, "call"), effect.Rightly)
	}
	lines := []string{"problem: " + brief(l.Problem), "fix:     " + brief(l.Solution), "fires:   " + fires, "seen:    " + seen}
	for _, evidence := range effect.Evidence {
		lines = append(lines, "         "+evidence)
	}
	return indent(strings.Join(lines, "\n"))
}

// reviewInTurn stores each decision at once, and holds no lock while the person thinks.
func (r *run) reviewInTurn(candidates []*lesson.Lesson, effects map[string]scan.Effect) error {
	for i := 0; i < len(candidates); i++ {
		l := candidates[i]
		r.printf("\n%d of %d: %s\n%s", i+1, len(candidates), l.Summary, describe(l, effects[l.ID]))
		answer, open := r.question("Keep, edit, drop, skip or quit? [k/e/d/s/q]")
		var err error
		switch strings.ToLower(text.First(answer, 1)) {
		case "k":
			err = r.decide(l.ID, nil, true)
		case "e":
			err = r.decide(l.ID, r.askForChanges(l), true)
		case "d":
			err = r.decide(l.ID, nil, false)
		case "s":
		case "q":
			return nil
		default:
			err = errors.New("answer with k, e, d, s or q")
		}
		if !open {
			return nil
		}
		if err != nil {
			r.notef("%v", err)
			i--
		}
	}
	return nil
}

// askForChanges returns the fields that the person rewords.
func (r *run) askForChanges(l *lesson.Lesson) intake.Draft {
	changes := intake.Draft{}
	r.notef("Type a new text, or nothing to keep it.")
	for _, field := range [][2]string{{"summary", l.Summary}, {"problem", l.Problem}, {"solution", l.Solution}, {"trigger", l.Trigger}} {
		if answer, _ := r.question(fmt.Sprintf("%s [%s]:", field[0], text.Excerpt(field[1], 60))); answer != "" {
			changes[field[0]], _ = json.Marshal(answer) // strings always encode
		}
	}
	return changes
}

// decide promotes a candidate with some changes, or drops it for good.
func (r *run) decide(id string, changes intake.Draft, keep bool) error {
	return r.change(func(library *store.Library) ([]*lesson.Lesson, error) {
		found, err := r.find(library, id)
		if err != nil {
			return nil, err
		}
		if !keep {
			r.setStatus(found[0], lesson.Archived, "dropped in review")
		} else if err := r.activateOne(library, found[0], changes, r.toTeam()); err != nil {
			return nil, err
		}
		return found, r.logReview(library, found)
	})
}
