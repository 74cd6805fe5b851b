package command

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/settings"
	"github.com/trace/trace/lessons/internal/store"
	"github.com/trace/trace/tracecore/git"
)

func (r *run) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Dir, path)
}

// checkout is the zero value outside a repository.
func (r *run) checkout() git.Checkout {
	checkout, _ := git.Find(r.Dir)
	return checkout
}

func (r *run) toTeam() bool {
	team, _ := r.flags.GetBool("team") // most commands have no such flag
	return team
}

// library returns the lessons' locations, with nothing loaded.
func (r *run) library() *store.Library {
	checkout := r.checkout()
	if r.toTeam() {
		checkout.Primary = checkout.Root // what is to be committed here is never written to another checkout
	}
	return &store.Library{Paths: settings.Locate(r.Env, r.Dir), Team: store.Team(checkout.Root, checkout.Primary), Env: r.Env}
}

// read loads the lessons, and warns of files that it cannot read.
func (r *run) read() *store.Library { return r.load(r.library()) }

func (r *run) load(library *store.Library) *store.Library {
	library.Load()
	for _, problem := range library.Problems {
		r.notef("warning: skipped %v", problem)
	}
	return library
}

// locked runs work on freshly loaded lessons, which no other command changes meanwhile.
func (r *run) locked(work func(*store.Library) error) error {
	library := r.library()
	unlock, err := library.Lock(r.ctx, "store")
	if err != nil {
		return err
	}
	defer unlock()
	return work(r.load(library))
}

// change is locked, and saves the lessons that work returns and rebuilds the
// manifest. Those that come with an error are saved too.
func (r *run) change(work func(*store.Library) ([]*lesson.Lesson, error)) error {
	return r.locked(func(library *store.Library) error {
		changed, err := work(library)
		if len(changed) == 0 {
			return err
		}
		rules, _ := library.Rules(settings.Defaults()) // the build reports a bad config
		for _, l := range changed {
			if saveErr := library.Save(l); saveErr != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", l.Slug, saveErr))
				continue
			}
			r.printf("%-9s %s", l.Status, l.Slug)
			if reason := rules.Excludes(*l); l.Status == lesson.Active && reason != "" {
				r.notef("warning: %s will not be served: %s", l.Slug, reason)
			}
		}
		library.Load() // the manifest follows the files, also where one was not saved
		_, buildErr := r.rebuild(library)
		return errors.Join(err, buildErr)
	})
}

func (r *run) rebuild(library *store.Library) (store.Built, error) {
	built, err := library.Build(r.now)
	if built.SetAside != "" {
		r.notef("warning: the old manifest could not be read, and is now %s", built.SetAside)
	}
	if err != nil {
		err = fmt.Errorf("the manifest was not built: %w", err)
	}
	return built, err
}

func (r *run) build() error {
	if err := r.parse(0); err != nil {
		return err
	}
	return r.locked(func(library *store.Library) error {
		built, err := r.rebuild(library)
		if err != nil {
			return err
		}
		r.printf("%s: %d included, %d excluded", library.Paths.Manifest, built.Included, len(built.Excluded))
		for _, line := range built.Excluded {
			r.printf("  excluded %s", line)
		}
		if built.Foreign > 0 {
			r.printf("  kept %s from elsewhere: import the manifest to manage them", counted(built.Foreign, "lesson"))
		}
		if len(library.Problems) > 0 {
			return fmt.Errorf("%s could not be read", counted(len(library.Problems), "file"))
		}
		return nil
	})
}

// find fails as a whole if one name is unknown.
func (r *run) find(library *store.Library, names ...string) ([]*lesson.Lesson, error) {
	var found []*lesson.Lesson
	for _, name := range names {
		l := library.Find(strings.TrimSpace(name))
		if l == nil {
			return nil, fmt.Errorf("no lesson has the id or slug %q: see `%s list --status all`", name, r.Name)
		}
		found = append(found, l)
	}
	return found, nil
}

func refusal(subject string, faults lesson.Faults) error {
	if len(faults) == 0 {
		return nil
	}
	return fmt.Errorf("%s was refused:\n  - %s", subject, strings.Join(faults, "\n  - "))
}
