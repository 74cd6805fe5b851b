package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/lessons/internal/intake"
	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/store"
)

const maxInput = 32 << 20

const addHelp = `A SENTENCE holds in this repository. Where it names a command to avoid, it is shown
when the agent is about to run that, and otherwise at the start of each session.

Without one, the lesson is read from standard input. It is a JSON object.
Required: summary, problem, solution.
Optional: type (hint, guard, directive, protocol), tool, trigger, commandPatterns,
pathPatterns, modelPatterns, commandMatchTarget (full, executable, shell), scope
("project" for this one), tags, priority, confidence, requires, duplicatedBy.`

const teamHelp = "store in the repository's .lessons folder, to commit"

func (r *run) add() error {
	inline := r.flags.String("json", "", "the lesson, as `JSON`")
	file := r.flags.String("file", "", "read the lesson from `FILE`")
	interactive := r.flags.Bool("interactive", false, "ask for each field")
	team := r.flags.Bool("team", false, teamHelp)
	trigger := r.flags.String("trigger", "", "show a sentence when the agent runs this `COMMAND`")
	guard := r.flags.Bool("guard", false, "refuse the command of a sentence, and do not only warn")
	if err := r.parse(math.MaxInt); err != nil {
		return err
	}
	var items []intake.Item
	var err error
	switch given := r.flags.Changed("json"); {
	case (given && (*file != "" || *interactive)) || (*file != "" && *interactive):
		return usagef("give only one of --json, --file and --interactive")
	case len(r.args) > 0 && (given || *file != "" || *interactive):
		return usagef("give a sentence, or one of --json, --file and --interactive")
	case len(r.args) > 0:
		items, err = r.fromSentence(strings.Join(r.args, " "), *trigger, *guard)
	case *trigger != "" || *guard:
		return usagef("--trigger and --guard go with a sentence")
	case given:
		items, err = intake.Items([]byte(*inline))
	case *interactive:
		items, err = intake.Items(r.ask())
	case *file == "" && r.onTerminal():
		sentence, _ := r.question("What should the agent know?")
		items, err = r.fromSentence(sentence, "", false)
	default:
		items, err = r.readItems(*file)
	}
	if err != nil {
		return err
	}
	if len(items) != 1 {
		return fmt.Errorf("the input holds %s: use `%s import` for a list", counted(len(items), "lesson"), r.Name)
	}
	return r.change(func(library *store.Library) ([]*lesson.Lesson, error) {
		faults := items[0].Faults
		repeats := duplicate(library, items[0])
		faults.If(repeats != "", "%s", repeats)
		if len(faults) > 0 {
			return nil, refusal("the lesson", faults)
		}
		l := r.admit(library, items[0].Lesson, *team)
		if l.Status == lesson.Reviewed {
			r.notef("Its confidence is under %v, so it waits for `%s promote %s`.", lesson.Trusted, r.Name, l.Slug)
		}
		return []*lesson.Lesson{l}, nil
	})
}

func (r *run) ask() []byte {
	answers := map[string]string{}
	for _, question := range []string{
		"summary (one line)", "problem (what went wrong)", "solution (what to do)",
		"tool (such as Bash)", "trigger (such as git stash)", "tags (such as tool:git)", "type (hint or guard)",
	} {
		key, _, _ := strings.Cut(question, " ")
		if answer, _ := r.question(question + ":"); answer != "" {
			answers[key] = answer
		}
	}
	data, _ := json.Marshal(answers) // strings always encode
	return data
}

// readItems reads a file, or standard input for "" and "-".
func (r *run) readItems(name string) ([]intake.Item, error) {
	source := r.Stdin
	if name == "" || name == "-" {
		name = "standard input"
	} else {
		file, err := os.Open(r.absolute(name))
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	data, err := io.ReadAll(io.LimitReader(source, maxInput+1))
	var items []intake.Item
	if len(data) > maxInput {
		err = fmt.Errorf("it is larger than %d MiB: split it", maxInput>>20)
	} else if err == nil {
		items, err = intake.Items(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return items, nil
}

// duplicate says which stored lesson an item repeats, or returns "".
func duplicate(library *store.Library, item intake.Item) string {
	l := item.Lesson
	if known := library.Find(l.ID); known != nil && known.Slug == l.Slug {
		return fmt.Sprintf("duplicate of %s, which has the same id", known.Slug)
	}
	// Entries of a manifest may differ in no more than their paths or tools.
	if same := library.Same(l); same != nil && (!item.Verbatim || (same.Text() == l.Text() &&
		slices.Equal(same.PathPatterns, l.PathPatterns) && slices.Equal(same.ToolNames, l.ToolNames))) {
		return fmt.Sprintf("duplicate of %s (%s), which has the same content", same.Slug, same.Status)
	}
	if alike := library.Alike(l); alike != nil && !item.Verbatim && l.Source != lesson.FromSentence {
		return fmt.Sprintf("near-duplicate of %s, which has a similar problem: edit that one", alike.Slug)
	}
	return ""
}

// admit makes a new lesson part of the library. It is not yet saved.
func (r *run) admit(library *store.Library, l lesson.Lesson, team bool) *lesson.Lesson {
	l.Team = team
	r.resolveScope(&l)
	// Each gets a later time, so that the order of a list breaks ties of priority.
	r.now = r.now.Add(time.Microsecond)
	intake.Identify(&l, r.now, func(name string) bool { return library.Find(name) != nil })
	library.Lessons = append(library.Lessons, &l)
	return &l
}

// resolveScope turns "project" and a folder's path into a project id.
func (r *run) resolveScope(l *lesson.Lesson) {
	if l.Scope == "project" {
		l.Scope = r.checkout().Primary
		if l.Scope == "" {
			l.Scope = r.Dir
		}
	}
	l.Scope = lesson.ProjectID(l.Scope)
}

func (r *run) importAll() error {
	file := r.flags.String("file", "", "read `FILE` in place of standard input")
	from := r.flags.Uint("from", 0, "skip the first `N` items")
	count := r.flags.Uint("count", 0, "take at most `N` items")
	team := r.flags.Bool("team", false, teamHelp)
	if err := r.parse(1); err != nil {
		return err
	}
	items, err := r.readItems(append(r.args, *file)[0])
	if err != nil {
		return err
	}
	items = items[min(*from, uint(len(items))):]
	if r.flags.Changed("count") {
		items = items[:min(*count, uint(len(items)))]
	}
	return r.change(func(library *store.Library) (admitted []*lesson.Lesson, err error) {
		duplicates := 0
		for i, item := range items {
			subject := strings.TrimSpace(fmt.Sprint("item ", *from+uint(i)+1, " ", item.Lesson.Slug))
			switch repeats := duplicate(library, item); {
			case len(item.Faults) > 0:
				err = errors.Join(err, refusal(subject, item.Faults))
			case repeats != "":
				duplicates++
				r.notef("%s was skipped: %s", subject, repeats)
			default:
				admitted = append(admitted, r.admit(library, item.Lesson, *team))
			}
		}
		r.notef("%d imported, %d already known, %d refused", len(admitted), duplicates, len(items)-len(admitted)-duplicates)
		return admitted, err
	})
}
