// Package index is the cache that makes a hook cheap. It merges the personal
// manifest with a checkout's lessons, and is made anew whenever
// one of those files changes. A hook reads a table of tools and
// needles, and decodes only the few lessons that the table cannot rule out.
package index

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/manifest"
	"github.com/trace/trace/lessons/internal/settings"
	"github.com/trace/trace/lessons/internal/store"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/files"
)

// tick is longer than a step of the file system's clock. A file written more
// recently could be written again with no change of time, so it is not cached.
const (
	tick = 20 * time.Millisecond
	// coarseTick holds where times have no fraction of a second.
	coarseTick = 2 * time.Second
)

func settled(newest time.Time) bool {
	if newest.Nanosecond() == 0 {
		return time.Since(newest).Abs() > coarseTick
	}
	return time.Since(newest).Abs() > tick
}

// Sources are where lessons come from.
type Sources struct {
	Paths settings.Paths
	Team  store.Folder
	Root  string
	Env   tracecore.Env
}

// Lessons is the part of all lessons that a caller asked for.
type Lessons struct {
	Config  settings.Config
	Entries []manifest.Entry
}

// Load returns the lessons that pass a filter. The error names sources that
// were skipped, and does not make the result invalid.
func Load(sources Sources, stateDir string, keep Filter) (Lessons, error) {
	stamp, newest := sources.stamp()
	name := sha256.Sum256([]byte(sources.Paths.Manifest + "\x00" + sources.Team.Dir))
	path := settings.Under(stateDir, "index", hex.EncodeToString(name[:8]))
	if file, err := os.Open(path); err == nil {
		lessons, ok := decode(file, stamp, keep)
		_ = file.Close()
		if ok {
			return lessons, nil
		}
	}
	cacheable := path != "" && !newest.IsZero() && settled(newest)
	all, problems := sources.Read()
	if cacheable {
		_ = files.WriteAtomic(path, encode(all, stamp), files.PrivateFile) // without it, hooks are only slower
	}
	return all, problems
}

// stamp identifies the current version of every source, and returns the time of the newest.
func (s Sources) stamp() (stamp [sha256.Size]byte, newest time.Time) {
	infos, err := s.Team.List()
	for _, path := range []string{s.Paths.Manifest, s.Paths.Config} {
		if info, err := os.Stat(path); err == nil {
			infos = append(infos, info)
		}
	}
	data := make([]byte, 0, 64*len(infos)+64)
	if err != nil {
		data = append(data, err.Error()...)
	}
	data = append(data, s.Env.Get("LESSONS_MIN_CONFIDENCE")+"/"+s.Env.Get("LESSONS_MIN_PRIORITY")...)
	for _, info := range infos {
		data = append(data, info.Name()...)
		data = binary.AppendVarint(binary.AppendVarint(append(data, 0), info.Size()), info.ModTime().UnixNano())
		at := changed(info)
		data = binary.AppendVarint(data, at.UnixNano())
		if at.After(newest) {
			newest = at
		}
	}
	return sha256.Sum256(data), newest
}

// Read reads every source, with no cache. A person's own lesson wins over a team lesson of the same slug.
func (s Sources) Read() (Lessons, error) {
	own, ownErr := manifest.Read(s.Paths.Manifest)
	if errors.Is(ownErr, fs.ErrNotExist) {
		ownErr = nil
	}
	config, configErr := own.Config.WithFile(s.Paths.Config)
	team, problems := s.Team.Load()
	team = slices.DeleteFunc(team, func(l lesson.Lesson) bool {
		return slices.ContainsFunc(own.Lessons, func(entry manifest.Entry) bool { return entry.Slug == l.Slug })
	})
	entries, _ := manifest.Build(team, manifest.Rules{Config: config.WithEnv(s.Env), Holds: manifest.Installed(s.Env, s.Root)})
	for _, l := range team {
		served := slices.ContainsFunc(entries, func(entry manifest.Entry) bool { return entry.Slug == l.Slug })
		if served {
			continue
		}
		if faults := l.Broken(); len(faults) > 0 {
			problems = append(problems, fmt.Errorf("%s: %s", l.File, strings.Join(faults, "; ")))
		}
	}
	return Lessons{Config: config, Entries: append(own.Lessons, entries...)}, errors.Join(append(problems, ownErr, configErr)...)
}
