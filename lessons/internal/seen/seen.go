// Package seen remembers what each conversation has been shown, and how often each lesson fired.
package seen

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/settings"
	"github.com/trace/trace/lessons/internal/text"
	"github.com/trace/trace/tracecore/files"
)

const (
	sessionsDir = "sessions.v1"
	// Names that start with a dot cannot be claims.
	listFile    = ".seen"
	handoffFile = ".handoff"
	lifetime    = 30 * 24 * time.Hour
	maxFile     = 1 << 20
)

// State is the folder of one conversation: a file for each claim, and the list of what was shown.
type State struct {
	dir string
}

// Open returns the state of a session, or of one of its subagents. With a
// root of "" it remembers nothing and grants no claim.
func Open(root, session, subagent string) State {
	name := digest(session)
	if subagent != "" && subagent != "main" {
		name += "-" + digest(subagent)
	}
	return State{dir: settings.Under(root, sessionsDir, name)}
}

// Forget removes the state of a session and of its subagents, with any handoff.
func Forget(root, session string) (err error) {
	entries, _ := os.ReadDir(settings.Under(root, sessionsDir)) // It is absent until a lesson is served.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), digest(session)) {
			err = errors.Join(err, os.RemoveAll(settings.Under(root, sessionsDir, entry.Name())))
		}
	}
	return err
}

func digest(id string) string {
	sum := sha256.Sum256([]byte(id))
	return hex.EncodeToString(sum[:8])
}

// fileName keeps a slug from a foreign manifest from acting as a path.
func fileName(slug string) string {
	if lesson.SafeSlug(slug) {
		return slug
	}
	return "_" + digest(slug)
}

func (s State) path(name string) string { return settings.Under(s.dir, name) }

// Load returns the union of a comma-separated list, the stored list and the claims.
func (s State) Load(fromEnv string) map[string]bool {
	seen := map[string]bool{}
	slugs := text.List(fromEnv)
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if name := entry.Name(); name == listFile {
			data, _ := files.ReadLimited(s.path(name), maxFile)
			slugs = append(slugs, text.List(string(data))...)
		} else if name[0] != '.' {
			slugs = append(slugs, name)
		}
	}
	for _, slug := range slugs {
		seen[slug] = true
	}
	return seen
}

// Claim is true for exactly one caller, however many ask at once.
func (s State) Claim(slug string) bool {
	file, err := s.create(fileName(slug), os.O_EXCL)
	return err == nil && file.Close() == nil
}

func (s State) create(name string, flag int) (*os.File, error) {
	file, err := os.OpenFile(s.path(name), os.O_WRONLY|os.O_CREATE|flag, files.PrivateFile)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(s.dir, files.PrivateDir) == nil {
		return os.OpenFile(s.path(name), os.O_WRONLY|os.O_CREATE|flag, files.PrivateFile)
	}
	return file, err
}

// Release gives a claim back.
func (s State) Release(slug string) { _ = os.Remove(s.path(fileName(slug))) }

// Persist stores the list and returns it. A lost write is harmless, as the claims remain.
func (s State) Persist(seen map[string]bool) string {
	list := strings.Join(slices.Sorted(maps.Keys(seen)), ",")
	if file, err := s.create(listFile, os.O_TRUNC); err == nil {
		_, _ = file.WriteString(list)
		_ = file.Close()
	}
	return list
}

// Reset forgets what was shown.
func (s State) Reset() error { return os.RemoveAll(s.dir) }

// SaveHandoff keeps a text until the conversation can next take one.
func (s State) SaveHandoff(handoff string) error {
	if s.dir == "" {
		return nil
	}
	return files.WriteAtomic(s.path(handoffFile), []byte(handoff), files.PrivateFile)
}

// TakeHandoff returns the saved text to one caller, and "" to all others.
func (s State) TakeHandoff() string {
	data, err := files.ReadLimited(s.path(handoffFile), maxFile)
	if err != nil || os.Remove(s.path(handoffFile)) != nil {
		return ""
	}
	return string(data)
}

// Expire removes the state of conversations that have long been idle.
func Expire(root string, now time.Time) {
	dir := settings.Under(root, sessionsDir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > lifetime {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// Tally counts firings as the size of one file a lesson, so that a count needs no lock.
type Tally struct {
	DataDir string
}

func (t Tally) path(slug string) string { return settings.Under(t.DataDir, "fired.v1", fileName(slug)) }

// Add counts one firing. A count is never worth failing a hook for.
func (t Tally) Add(slug string) {
	if t.DataDir != "" {
		_ = files.Append(t.path(slug), []byte{'.'})
	}
}

// Count returns how often a lesson has fired.
func (t Tally) Count(slug string) int64 {
	info, err := os.Stat(t.path(slug))
	if err != nil {
		return 0
	}
	return info.Size()
}
