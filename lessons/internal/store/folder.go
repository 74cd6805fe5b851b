// Package store keeps lessons as one YAML file each, in a personal folder and in a checkout.
package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/settings"
	"github.com/trace/trace/tracecore/files"
)

// A repository's files are not trusted, so what a hook reads of them is bounded.
const (
	maxFileSize  = 64 << 10
	maxTeamFiles = 2000
	maxTeamSize  = 4 << 20
)

// Folder is one place for lessons. A Dir of "" holds none.
type Folder struct {
	Dir  string
	Team bool
}

// personal returns the folder of a person's own lessons.
func personal(dataDir string) Folder { return Folder{Dir: settings.Under(dataDir, "lessons")} }

// Team returns the folder of a checkout's lessons. A linked worktree that has
// none uses those of its primary checkout.
func Team(root, primary string) Folder {
	own := settings.Under(root, ".lessons")
	shared := settings.Under(primary, ".lessons")
	if shared != own && !exists(own) && exists(shared) {
		own = shared
	}
	return Folder{Dir: own, Team: true}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// open refuses a team folder that a link leads out of the repository.
func (f Folder) open() (*os.Root, error) {
	stat := os.Stat
	if f.Team {
		stat = os.Lstat
	}
	info, err := stat(f.Dir)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s must be a folder, not a link or a file", f.Dir)
	}
	return os.OpenRoot(f.Dir)
}

// List describes the lesson files in name order, without reading them or following links.
func (f Folder) List() ([]fs.FileInfo, error) {
	root, err := f.open()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer root.Close()
	dir, err := root.Open(".")
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	infos, err := dir.Readdir(-1)
	infos = slices.DeleteFunc(infos, func(info fs.FileInfo) bool {
		extension := filepath.Ext(info.Name())
		return info.Name()[0] == '.' || (extension != ".yaml" && extension != ".yml")
	})
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	return infos, err
}

// Load returns every lesson that can be read, and an error for each that cannot.
func (f Folder) Load() (lessons []lesson.Lesson, problems []error) {
	infos, err := f.List()
	if err != nil {
		return nil, []error{err}
	}
	var total int64
	taken := map[string]string{}
	for i, info := range infos {
		total += min(info.Size(), maxFileSize)
		if f.Team && (i >= maxTeamFiles || total > maxTeamSize) {
			return lessons, append(problems, fmt.Errorf("%s holds more than %d lessons or %d MiB: the rest is ignored", f.Dir, maxTeamFiles, maxTeamSize>>20))
		}
		l, err := f.read(info)
		if other := cmp.Or(taken[l.ID], taken[l.Slug]); err == nil && other != "" {
			err = fmt.Errorf("it has the id or slug of %s: remove those two keys from the copy", other)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", filepath.Join(f.Dir, info.Name()), err))
			continue
		}
		taken[l.ID], taken[l.Slug] = info.Name(), info.Name()
		lessons = append(lessons, l)
	}
	return lessons, problems
}

func (f Folder) read(info fs.FileInfo) (lesson.Lesson, error) {
	if f.Team && !info.Mode().IsRegular() {
		return lesson.Lesson{}, files.ErrNotRegular
	}
	path := filepath.Join(f.Dir, info.Name())
	data, err := files.ReadLimited(path, maxFileSize)
	if err != nil {
		return lesson.Lesson{}, err
	}
	l, err := decode(data, stem(path))
	l.Team = f.Team
	l.File = path
	if f.Team {
		l.Scope = "" // the repository is the scope, wherever it is cloned
	}
	return l, err
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// decode parses a lesson file, whose name stands in for a missing slug and id.
// An unknown key is an error: a guard that lost its patterns to a typo would refuse every call.
func decode(data []byte, name string) (lesson.Lesson, error) {
	l := lesson.New()
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	err := decoder.Decode(&l)
	l.Slug = cmp.Or(l.Slug, name)
	l.ID = cmp.Or(l.ID, l.Slug)
	var second any
	switch {
	case l.Version > lesson.Version:
		return l, fmt.Errorf("it has version %d, and this release reads up to %d: upgrade Trace", l.Version, lesson.Version)
	case errors.Is(err, io.EOF):
		return l, errors.New("it is empty")
	case err != nil:
		return l, errors.New(strings.Join(strings.Fields(strings.ReplaceAll(err.Error(), " in type lesson.Lesson", "")), " "))
	case decoder.Decode(&second) == nil && second != nil:
		return l, errors.New("it holds more than one document: give each lesson a file")
	case !lesson.SafeSlug(l.Slug):
		return l, fmt.Errorf("slug %q may hold only letters, digits, dots, hyphens and underscores", l.Slug)
	}
	return l, fitsJSON(l)
}

// fitsJSON refuses the values that only YAML can hold: one would fail the JSON output of all lessons.
func fitsJSON(l lesson.Lesson) error {
	if math.IsNaN(l.Confidence) || math.IsInf(l.Confidence, 0) {
		return fmt.Errorf("confidence must be from 0 to 1, not %v", l.Confidence)
	}
	for _, at := range []time.Time{l.CreatedAt, l.UpdatedAt, l.ReviewedAt, l.ArchivedAt} {
		if _, err := at.MarshalJSON(); err != nil {
			return fmt.Errorf("the time %s is out of range", at.Format(time.RFC3339))
		}
	}
	return nil
}

// save writes a lesson to its file, after the model of its previous text. One
// that has no file gets a new one, never an existing one.
func (f Folder) save(l *lesson.Lesson, previous []byte) error {
	path := cmp.Or(l.File, filepath.Join(f.Dir, l.Slug+".yaml"))
	data, err := encode(*l, previous, stem(path))
	if err != nil {
		return fmt.Errorf("the lesson cannot be stored: %w", err)
	}
	if len(data) > maxFileSize {
		return fmt.Errorf("the lesson is larger than %d KiB: shorten it", maxFileSize>>10)
	}
	dirMode := files.PrivateDir
	mode := files.PrivateFile
	if f.Team {
		dirMode = 0o755
		mode = 0o644
	}
	if err := os.MkdirAll(f.Dir, dirMode); err != nil {
		return err
	}
	root, err := f.open()
	if err != nil {
		return err
	}
	defer root.Close()
	if l.File == "" && exists(path) {
		return fmt.Errorf("%s exists already", path)
	}
	l.Team = f.Team
	l.File = path
	if !f.Team {
		path = files.Resolve(path) // a person's own file may be a link into their dotfiles
	}
	return files.WriteAtomic(path, data, mode)
}
