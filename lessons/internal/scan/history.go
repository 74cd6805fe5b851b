package scan

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/mistake"
	"github.com/trace/trace/lessons/internal/settings"
	"github.com/trace/trace/lessons/internal/text"
	"github.com/trace/trace/lessons/mine"
	"github.com/trace/trace/tracecore/files"
)

const historyVersion = 1

// History is mistakes.json: the mistakes of each source, and how each trigger fared on it.
// Its texts are redacted. It is kept apart from the lessons, whose files older releases must still read.
type History struct {
	Version int                `json:"version"`
	Sources map[string]*source `json:"sources"`
	// Lessons gives the id of each mistake's lesson, by key.
	Lessons map[string]string `json:"lessons"`

	path string
}

type source struct {
	// Finder is the [mistake.Revision] that found the sightings.
	Finder    int        `json:"finder,omitempty"`
	Sightings []sighting `json:"sightings,omitempty"`
	// Tried names the triggers that Trials is about, and Trials has those that fired or were shown, by lesson.
	Tried  string           `json:"tried,omitempty"`
	Trials map[string]trial `json:"trials,omitempty"`
}

type sighting struct {
	mistake.Sighting
	Session string `json:"session"`
	Project string `json:"project,omitempty"`
}

// LoadHistory starts afresh on any fault. The next scan then reads every source again.
func LoadHistory(dataDir string) *History {
	h := &History{path: settings.Under(dataDir, "mistakes.json")}
	data, _ := os.ReadFile(h.path)
	if json.Unmarshal(data, h) != nil || h.Version != historyVersion || h.Sources == nil || h.Lessons == nil {
		return &History{Version: historyVersion, Sources: map[string]*source{}, Lessons: map[string]string{}, path: h.path}
	}
	maps.DeleteFunc(h.Sources, func(_ string, s *source) bool { return s == nil })
	return h
}

func (h *History) save() error {
	data, err := json.Marshal(h)
	if err != nil {
		return err
	}
	return files.WriteAtomic(h.path, data, files.PrivateFile)
}

// redact removes the secrets from the sightings of some sources, and only then cuts
// their texts, since half a secret is no longer recognised. A trigger that held one is dropped whole.
func (h *History) redact(names []string, redactor mine.Redactor) error {
	var sightings []*sighting
	var texts []string
	for _, name := range names {
		for i := range h.Sources[name].Sightings {
			s := &h.Sources[name].Sightings[i]
			sightings = append(sightings, s)
			texts = append(texts, s.Summary, s.Problem, s.Solution, s.Evidence, s.Tag)
		}
	}
	if len(texts) == 0 {
		return nil
	}
	if redactor == nil {
		return errors.New("no redactor was given")
	}
	clean, err := redactor(slices.Clone(texts))
	if err != nil {
		return err
	}
	if len(clean) != len(texts) {
		return fmt.Errorf("the redactor returned %d texts for %d", len(clean), len(texts))
	}
	next := func(limit int) string {
		value := text.Printable(strings.ToValidUTF8(clean[0], "\uFFFD"))
		clean = clean[1:]
		return text.Excerpt(value, limit)
	}
	for _, s := range sightings {
		hidden := secretsBetween(s.Evidence, clean[3])
		if slices.ContainsFunc(hidden, func(secret string) bool { return s.mentions(secret) }) {
			s.Key = ""
		}
		s.Summary = summary(next(500))
		s.Problem = next(300)
		s.Solution = next(500)
		s.Evidence = next(160)
		s.Tag = next(80)
		if s.Key != "" {
			s.Key = digest(s.Key)
		}
	}
	for _, name := range names {
		source := h.Sources[name]
		source.Sightings = slices.DeleteFunc(source.Sightings, func(s sighting) bool { return s.Key == "" })
	}
	return nil
}

// secretsBetween returns the runs of letters and digits that redaction took out of a text.
func secretsBetween(raw, clean string) []string {
	runs := strings.FieldsFunc(raw, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.DeleteFunc(runs, func(run string) bool { return strings.Contains(clean, run) })
}

// mentions reports whether a text is in the parts that are cut from a command, where no redactor would know it again.
func (s *sighting) mentions(secret string) bool {
	return strings.Contains(s.Command+s.Path+s.Summary, secret)
}

// group is all sightings of one mistake.
type group struct {
	key       string
	sightings []sighting // oldest first
	sessions  []string
	projects  []string
	wasted    int
}

// groups returns the mistakes, the most widespread and wasteful first.
func (h *History) groups() []*group {
	byKey := map[string]*group{}
	// A resumed or forked session repeats the calls of its parent.
	counted := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(h.Sources)) {
		for _, s := range h.Sources[name].Sightings {
			identity := fmt.Sprint(s.Key, s.Calls, s.Time.UnixNano())
			if counted[identity] && !s.Time.IsZero() {
				continue
			}
			counted[identity] = true
			if byKey[s.Key] == nil {
				byKey[s.Key] = &group{key: s.Key}
			}
			byKey[s.Key].add(s)
		}
	}
	for _, g := range byKey {
		slices.SortStableFunc(g.sightings, func(a, b sighting) int { return a.Time.Compare(b.Time) })
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b *group) int {
		return cmp.Or(len(b.sessions)-len(a.sessions), cmp.Compare(b.confidence(), a.confidence()), b.wasted-a.wasted, cmp.Compare(a.key, b.key))
	})
}

func (g *group) add(s sighting) {
	g.sightings = append(g.sightings, s)
	g.wasted += s.Wasted
	if !slices.Contains(g.sessions, s.Session) {
		g.sessions = append(g.sessions, s.Session)
	}
	if !slices.Contains(g.projects, s.Project) {
		g.projects = append(g.projects, s.Project)
	}
}

// confidence starts where a lesson is served. A person's word counts for more, as does each further session.
func (g *group) confidence() float64 {
	percent := 50 + 10*min(3, len(g.sessions)-1)
	if g.sightings[0].ByPerson {
		percent += 15
	}
	return float64(percent) / 100
}

// lesson words the mistake as its sighting with the fullest solution does.
func (g *group) lesson() lesson.Lesson {
	best := slices.MaxFunc(g.sightings, func(a, b sighting) int { return cmp.Compare(min(len(a.Solution), 100), min(len(b.Solution), 100)) })
	l := lesson.New()
	l.Status = lesson.Candidate
	l.Source = lesson.FromMistakes
	l.Summary = best.Summary
	var problems []string
	for _, s := range g.sightings {
		problems = append(problems, s.Problem)
	}
	l.Problem = mistake.Generalised(best.Problem, problems)
	l.Solution = best.Solution
	l.Tags = []string{best.Tag}
	best.Apply(&l)
	return l
}

// count brings a lesson's figures up to date. Its scores and scope change only while no person has looked at it.
func (g *group) count(l *lesson.Lesson) {
	l.OccurrenceCount = len(g.sightings)
	l.SessionCount = len(g.sessions)
	l.ProjectCount = len(g.projects)
	l.SourceSessionIDs = slices.Clone(g.sessions[:min(len(g.sessions), maxSessionIDs)])
	if l.Status != lesson.Candidate {
		return
	}
	l.Confidence = g.confidence()
	l.Priority = 3 + min(3, len(g.sessions)-1)
	l.Scope = ""
	if len(g.projects) == 1 {
		l.Scope = g.projects[0]
	}
}
