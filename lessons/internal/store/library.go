package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/manifest"
	"github.com/trace/trace/lessons/internal/settings"
	"github.com/trace/trace/lessons/internal/text"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/files"
)

// Library is all the lessons that one person has in one checkout.
type Library struct {
	Paths    settings.Paths
	Team     Folder
	Env      tracecore.Env
	Lessons  []*lesson.Lesson
	Problems []error // files that could not be read, and are left as they are
}

// Lock keeps other commands from changing the lessons. Take it before [Library.Load].
func (b *Library) Lock(ctx context.Context, name string) (unlock func(), err error) {
	if b.Paths.Data == "" {
		return nil, errors.New("there is no home folder to keep lessons in: set LESSONS_DATA_DIR")
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return files.Lock(ctx, filepath.Join(b.Paths.Data, name+".lock"))
}

// Load reads both folders.
func (b *Library) Load() {
	own, ownProblems := personal(b.Paths.Data).Load()
	team, teamProblems := b.Team.Load()
	all := append(own, team...)
	lesson.Sort(all)
	b.Lessons = nil
	b.Problems = append(ownProblems, teamProblems...)
	for i := range all {
		b.Lessons = append(b.Lessons, &all[i])
	}
}

// Find returns the lesson with an id or slug, or nil.
func (b *Library) Find(name string) *lesson.Lesson {
	for _, l := range b.Lessons {
		if l.ID == name || l.Slug == name {
			return l
		}
	}
	return nil
}

// With returns the lessons that have one of the statuses, highest priority first.
func (b *Library) With(statuses ...string) []*lesson.Lesson {
	return slices.DeleteFunc(slices.Clone(b.Lessons), func(l *lesson.Lesson) bool { return !slices.Contains(statuses, l.Status) })
}

// Same returns another lesson with the same content, in any status, or nil.
func (b *Library) Same(l lesson.Lesson) *lesson.Lesson {
	for _, other := range b.Lessons {
		if other.ID != l.ID && other.Problem == l.Problem && other.Hash() == l.Hash() {
			return other
		}
	}
	return nil
}

// Alike returns another active or reviewed lesson about the same problem, or nil.
func (b *Library) Alike(l lesson.Lesson) *lesson.Lesson {
	words := text.WordsOf(l.Problem)
	for _, other := range b.With(lesson.Active, lesson.Reviewed) {
		if other.ID != l.ID && words.Similarity(text.WordsOf(other.Problem)) >= lesson.Alike {
			return other
		}
	}
	return nil
}

// Save writes a new or changed lesson. One that has joined the team moves to the checkout.
func (b *Library) Save(l *lesson.Lesson) error {
	folder := personal(b.Paths.Data)
	former := ""
	previous, _ := files.ReadLimited(l.File, maxFileSize) // a new lesson has no file
	if l.Team {
		folder = b.Team
		if filepath.Dir(l.File) != folder.Dir {
			// The scope and the sessions belong to this machine.
			former = l.File
			l.File = ""
			l.Scope = ""
			l.SourceSessionIDs = nil
		}
	}
	l.ContentHash = l.Hash()
	if err := folder.save(l, previous); err != nil {
		return err
	}
	if former != "" {
		return os.Remove(former)
	}
	return nil
}

// Rules returns the rules of a build, starting from a manifest's own limits.
func (b *Library) Rules(base settings.Config) (manifest.Rules, error) {
	config, err := base.WithFile(b.Paths.Config)
	root := ""
	if b.Team.Dir != "" {
		root = filepath.Dir(b.Team.Dir)
	}
	return manifest.Rules{Config: config.WithEnv(b.Env), Holds: manifest.Installed(b.Env, root)}, err
}

// Foreign returns the entries of a manifest that the store neither made nor has taken over.
func (b *Library) Foreign(m manifest.Manifest) manifest.Entries {
	var built []string
	data, _ := os.ReadFile(b.builtPath())
	_ = json.Unmarshal(data, &built) // without the list, a build only keeps more
	return slices.DeleteFunc(slices.Clone(m.Lessons), func(entry manifest.Entry) bool {
		stored := b.Find(entry.ID)
		return slices.Contains(built, entry.ID) || (stored != nil && !stored.Team)
	})
}

// builtPath lists the ids of the last build. A mark in the manifest would not
// do, as the manifest may be the copy of another store's.
func (b *Library) builtPath() string { return settings.Under(b.Paths.Data, "built.v1.json") }

// stranded returns the entries whose files no longer parse: a typo must not switch a guard off.
func (b *Library) stranded(old manifest.Manifest, foreign manifest.Entries) manifest.Entries {
	return slices.DeleteFunc(slices.Clone(old.Lessons), func(entry manifest.Entry) bool {
		return b.Find(entry.ID) != nil || b.Find(entry.Slug) != nil ||
			slices.ContainsFunc(foreign, func(other manifest.Entry) bool { return other.ID == entry.ID }) ||
			!exists(filepath.Join(personal(b.Paths.Data).Dir, entry.Slug+".yaml"))
	})
}

// Built says what a build did.
type Built struct {
	Included int
	Foreign  int
	Excluded []string
	// SetAside is where a manifest that could not be read was moved to.
	SetAside string
}

// Build writes the manifest of the personal lessons. It keeps every entry that came from elsewhere.
func (b *Library) Build(now time.Time) (Built, error) {
	var built Built
	old, err := manifest.Read(b.Paths.Manifest)
	if errors.Is(err, files.ErrNotRegular) {
		return built, err
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		built.SetAside = fmt.Sprintf("%s.unreadable-%d", b.Paths.Manifest, now.UnixNano())
		if err := os.Rename(b.Paths.Manifest, built.SetAside); err != nil {
			return built, err
		}
	}
	var own []lesson.Lesson
	for _, l := range b.Lessons {
		if !l.Team {
			own = append(own, *l)
		}
	}
	foreign := b.Foreign(old)
	if len(foreign) == 0 {
		old.Config = settings.Defaults()
	}
	rules, err := b.Rules(old.Config)
	if err != nil {
		return built, err
	}
	// Whether a thing is installed must not depend on where the build happened to run.
	rules.Holds = manifest.Installed(b.Env, "")
	next := manifest.New(rules.Config, now)
	next.Lessons, built.Excluded = manifest.Build(own, rules)
	next.Lessons = append(next.Lessons, b.stranded(old, foreign)...)
	ids := []string{}
	for _, entry := range next.Lessons {
		ids = append(ids, entry.ID)
	}
	built.Included = len(next.Lessons)
	built.Foreign = len(foreign)
	next.Lessons = append(next.Lessons, foreign...)
	data, err := next.Encode()
	if err != nil {
		return built, err
	}
	if err := files.WriteAtomic(files.Resolve(b.Paths.Manifest), data, files.PrivateFile); err != nil {
		return built, err
	}
	data, _ = json.Marshal(ids) // strings always encode
	return built, files.WriteAtomic(b.builtPath(), data, files.PrivateFile)
}
