package command

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/trace/trace/lessons/internal/doctor"
	"github.com/trace/trace/lessons/internal/index"
	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/manifest"
	"github.com/trace/trace/lessons/internal/match"
	"github.com/trace/trace/lessons/internal/scan"
	"github.com/trace/trace/lessons/internal/seen"
	"github.com/trace/trace/lessons/internal/serve"
	"github.com/trace/trace/lessons/internal/store"
	"github.com/trace/trace/lessons/internal/text"
)

const jsonHelp = "print JSON"

func (r *run) list() error {
	asJSON := r.flags.Bool("json", false, jsonHelp)
	status := r.flags.String("status", lesson.Active, "list another `STATUS`: candidate, reviewed, disabled, archived or all")
	if err := r.parse(0); err != nil {
		return err
	}
	statuses := lesson.Statuses()
	if slices.Contains(statuses, *status) {
		statuses = []string{*status}
	} else if *status != "all" {
		return usagef("there is no status %q", *status)
	}
	type row struct {
		*lesson.Lesson
		Fired  int64       `json:"fired"`
		Effect scan.Effect `json:"effect"`
	}
	library := r.read()
	effects := effectsOf(library)
	rows := []row{}
	for _, l := range library.With(statuses...) {
		rows = append(rows, row{l, seen.Tally{DataDir: library.Paths.Data}.Count(l.Slug), effects[l.ID]})
	}
	if *asJSON {
		return r.printJSON(rows)
	}
	if len(rows) > 0 {
		table := tabwriter.NewWriter(r.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "SLUG\tTYPE\tSTATUS\tOWNER\tPRIORITY\tFIRED\tBEFORE\tSINCE\tFOLLOWED\tSUMMARY")
		for _, l := range rows {
			owner := "personal"
			if l.Team {
				owner = "team"
			}
			followed := "-"
			if l.Effect.Shown > 0 {
				followed = fmt.Sprintf("%d of %d", l.Effect.Followed, l.Effect.Shown)
			}
			line := fmt.Sprintf("%s\t%s\t%s\t%s\t%d\t%d\t%d\t%d\t%s\t%s",
				l.Slug, l.Type, l.Status, owner, l.Priority, l.Fired, l.Effect.Before, l.Effect.Since, followed, text.FirstLine(l.Summary))
			fmt.Fprintln(table, text.Printable(line))
		}
		if err := table.Flush(); err != nil {
			return err
		}
	}
	r.notef("%s", counted(len(rows), "lesson"))
	if len(rows) > 0 {
		r.notef("BEFORE, SINCE and FOLLOWED count sessions as of the last `%s scan`: with the mistake before and since the lesson, and without it once shown.", r.Name)
	}
	if waiting := len(library.With(lesson.Candidate)); waiting > 0 && *status == lesson.Active {
		r.notef("%s to review: run `%s review`", counted(waiting, "candidate"), r.Name)
	}
	served, _ := manifest.Read(library.Paths.Manifest) // doctor reports a bad one
	if foreign := library.Foreign(served); len(foreign) > 0 {
		r.notef("The manifest also serves %s from elsewhere: run `%s import %s` to manage them", counted(len(foreign), "lesson"), r.Name, library.Paths.Manifest)
	}
	return nil
}

func (r *run) show() error {
	if err := r.parse(1); err != nil {
		return err
	}
	if len(r.args) == 0 {
		return usagef("name a lesson")
	}
	found, err := r.find(r.read(), r.args[0])
	if err != nil {
		return err
	}
	data, err := os.ReadFile(found[0].File)
	r.printf("# %s\n%s", found[0].File, strings.TrimRight(string(data), "\r\n"))
	return err
}

func (r *run) test() error {
	command := r.flags.String("command", "", "the shell `COMMAND`, which is not run")
	path := r.flags.String("path", "", "the `FILE` of a Read, Edit or Write")
	content := r.flags.String("content", "", "the `TEXT` written to it")
	tool := r.flags.String("tool", "", "the `TOOL`, where it is not Bash or one of those")
	asJSON := r.flags.Bool("json", false, jsonHelp)
	if err := r.parse(math.MaxInt); err != nil {
		return err
	}
	action := &match.Action{Tools: []string{"Bash"}, Command: cmp.Or(*command, strings.Join(r.args, " ")), Content: *content}
	switch {
	case (action.Command != "" && *path != "") || action.Command+*path+*tool == "":
		return usagef("give either a command or --path")
	case *path != "":
		action.Tools = []string{"Read", "Edit", "Write"}
		action.Path = filepath.ToSlash(r.absolute(*path))
	}
	if *tool != "" {
		action.Tools = []string{*tool}
	}
	library := r.library()
	checkout := r.checkout()
	all, err := index.Sources{Paths: library.Paths, Team: library.Team, Root: checkout.Root, Env: r.Env}.Read()
	if err != nil {
		r.notef("warning: skipped %v", err)
	}
	matches := match.Lessons(all.Entries, []*match.Action{action}, serve.Projects(r.Dir, checkout.Root, checkout.Primary))
	verdicts := judge(matches, action, all.Config.WithEnv(r.Env).MaxLessons)
	if *asJSON {
		return r.printJSON(verdicts)
	}
	if len(verdicts) == 0 {
		r.notef("No lesson matches.")
	}
	for _, v := range verdicts {
		r.printf("%s %s: %s\n%s\n", v.Type, v.Slug, v.Effect, indent(v.Text))
	}
	return nil
}

type verdict struct {
	Slug   string `json:"slug"`
	Type   string `json:"type"`
	Effect string `json:"effect"`
	Text   string `json:"text"`
}

// judge says what each match would do in a session that has seen nothing.
func judge(matches []manifest.Entry, action *match.Action, most int) []verdict {
	verdicts := []verdict{}
	guard, refused := match.Blocker(matches, cmp.Or(action.Command, action.Path))
	for i, entry := range matches {
		v := verdict{Slug: entry.Slug, Type: entry.Type, Effect: "shown", Text: entry.Text()}
		switch {
		case refused && entry.Slug == guard.Slug:
			v.Effect = "refuses the call"
			v.Text = guard.Text
		case refused:
			v.Effect = "hidden by the refusal"
		case i >= most:
			v.Effect = "shown at a later call"
		}
		verdicts = append(verdicts, v)
	}
	return verdicts
}

func indent(s string) string {
	return "    " + strings.ReplaceAll(strings.TrimRight(s, "\n"), "\n", "\n    ")
}

func (r *run) doctor() error {
	asJSON := r.flags.Bool("json", false, jsonHelp)
	if err := r.parse(0); err != nil {
		return err
	}
	library := r.library()
	library.Load()
	report := doctor.Audit(library.With(lesson.Active), r.now, func(id string) bool {
		return slices.Contains(serve.Projects(r.Dir, "", ""), id) || doctor.FolderExists("/", id) ||
			(library.Paths.ScanRoot != "" && doctor.FolderExists(library.Paths.ScanRoot, "-"+id))
	})
	for _, problem := range library.Problems {
		report.Store = append(report.Store, problem.Error())
	}
	// A status with a typo is in no list, so it would go unnoticed.
	for _, l := range library.Lessons {
		report.Store.If(!slices.Contains(lesson.Statuses(), l.Status), "%s: status %q is unknown", l.File, l.Status)
	}
	report.Store = append(report.Store, r.manifestFaults(library)...)
	if *asJSON {
		if err := r.printJSON(report); err != nil {
			return err
		}
	} else {
		for _, finding := range append(report.Lessons, doctor.Finding{Slug: "store", Issues: report.Store}) {
			for _, issue := range finding.Issues {
				r.printf("%s: %s", finding.Slug, issue)
			}
		}
	}
	if len(report.Lessons)+len(report.Store) > 0 {
		return exitCode(1)
	}
	r.notef("No findings in %s.", counted(len(library.With(lesson.Active)), "active lesson"))
	return nil
}

func (r *run) manifestFaults(library *store.Library) (faults lesson.Faults) {
	info, statErr := os.Stat(library.Paths.Manifest)
	_, err := manifest.Read(library.Paths.Manifest)
	faults.If(statErr == nil && err != nil, "%v: run `%s build`", err, r.Name)
	stale := slices.ContainsFunc(library.With(lesson.Active, lesson.Disabled), func(l *lesson.Lesson) bool {
		file, err := os.Stat(l.File)
		return !l.Team && err == nil && (statErr != nil || file.ModTime().After(info.ModTime()))
	})
	faults.If(stale && r.spec.name == "preflight", "the manifest is older than the store: run `%s build`", r.Name)
	return faults
}
