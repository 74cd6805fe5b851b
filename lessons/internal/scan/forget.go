package scan

import (
	"errors"
	"os"
	"slices"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/settings"
	"github.com/trace/trace/lessons/internal/store"
	"github.com/trace/trace/tracecore/files"
)

// Forget removes what scans took from some sessions: their sightings, and the candidates and
// archived lessons that may quote them. It returns the lessons that a person kept, which stay.
// The caller holds both locks.
func Forget(library *store.Library, sessions []string) (kept []*lesson.Lesson, err error) {
	forgotten := func(session string) bool { return slices.Contains(sessions, session) }
	for _, session := range sessions {
		err = errors.Join(err, files.WriteAtomic(forgottenMark(library.Paths.Data, session), nil, files.PrivateFile))
	}
	history := LoadHistory(library.Paths.Data)
	// A lesson names only its first few sessions, so the history has a say too.
	mistakeOf := map[string]string{}
	changed := false
	for _, source := range history.Sources {
		before := len(source.Sightings)
		for _, s := range source.Sightings {
			if forgotten(s.Session) {
				mistakeOf[history.Lessons[s.Key]] = s.Key
			}
		}
		source.Sightings = slices.DeleteFunc(source.Sightings, func(s sighting) bool { return forgotten(s.Session) })
		changed = changed || len(source.Sightings) < before
	}
	for _, l := range library.Lessons {
		key, sighted := mistakeOf[l.ID]
		switch {
		case !sighted && !slices.ContainsFunc(l.SourceSessionIDs, forgotten):
		case l.Team || (l.Status != lesson.Candidate && l.Status != lesson.Archived):
			kept = append(kept, l)
		case l.Status == lesson.Candidate:
			delete(history.Lessons, key) // Other sessions may offer it again, in their own words.
			err = errors.Join(err, os.Remove(l.File))
		default:
			err = errors.Join(err, os.Remove(l.File))
		}
	}
	if changed {
		err = errors.Join(err, history.save())
	}
	return kept, err
}

// forgottenMark keeps scans from a session whose transcript the agent still has. It does not name the session.
func forgottenMark(dataDir, session string) string {
	return settings.Under(dataDir, "forgotten", "v1", digest(session))
}

func isForgotten(dataDir, session string) bool {
	_, err := os.Stat(forgottenMark(dataDir, session))
	return err == nil
}
