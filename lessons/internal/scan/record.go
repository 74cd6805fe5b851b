package scan

import (
	"cmp"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/lessons/internal/intake"
	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/mistake"
	"github.com/trace/trace/lessons/internal/store"
	"github.com/trace/trace/lessons/internal/text"
	"github.com/trace/trace/lessons/mine"
	"github.com/trace/trace/tracecore/git"
)

const (
	maxSessionIDs = 5
	maxTags       = 8
	maxSummary    = 120
	// maxWaiting bounds the candidates that wait for review. Further mistakes get one as those are decided.
	maxWaiting = 60
)

// Outcome says what a scan found.
type Outcome struct {
	New []*lesson.Lesson
	// Repeats counts the sightings of lessons that were known.
	Repeats int
}

// Finish redacts what was found, stores it, and only then records the progress.
func (s *Scan) Finish(library *store.Library, redact mine.Redactor) (Outcome, error) {
	var outcome Outcome
	fresh, keys := s.unseen(library)
	candidates, err := mine.Redact(fresh, redact)
	if err != nil {
		return outcome, err
	}
	if err := s.history.redact(slices.Collect(maps.Keys(s.talks)), redact); err != nil {
		return outcome, err
	}
	changed := s.withdraw(library)
	for i, c := range candidates {
		draft := record(c)
		l := cmp.Or(library.Same(draft), library.Alike(draft), dropped(library, draft))
		if l == nil {
			l = &draft
			intake.Identify(l, s.Now, func(name string) bool { return library.Find(name) != nil })
			library.Lessons = append(library.Lessons, l)
			outcome.New = append(outcome.New, l)
		} else {
			outcome.Repeats++
		}
		s.state.Counted[keys[i]] = l.ID
		// A scan never edits a committed file.
		if !l.Team {
			s.count(l, c)
			changed[l] = true
		}
	}
	s.offerMistakes(library, &outcome, changed)
	if s.DryRun {
		return outcome, nil
	}
	for l := range changed {
		if err := library.Save(l); err != nil {
			return outcome, err
		}
	}
	if s.Full {
		s.state.LastFullScanAt = s.Now
	}
	if err := s.history.save(); err != nil {
		return outcome, err
	}
	return outcome, s.state.save(s.statePath)
}

// offerMistakes makes a candidate of each mistake that is worth one, best first. A mistake
// whose lesson exists, in any status, only adds to its figures.
func (s *Scan) offerMistakes(library *store.Library, outcome *Outcome, changed map[*lesson.Lesson]bool) {
	room := maxWaiting - len(library.With(lesson.Candidate))
	for _, g := range s.history.groups() {
		id, offered := s.history.Lessons[g.key]
		draft := g.lesson()
		l := cmp.Or(library.Find(id), library.Same(draft), sameTrigger(library, draft))
		worthOne := slices.ContainsFunc(g.sightings, func(s sighting) bool { return len(g.sessions) >= s.Needed }) && len(draft.Validate()) == 0
		switch {
		case l != nil:
			s.history.Lessons[g.key] = l.ID
			if l.Team || l.Source != lesson.FromMistakes || len(g.sightings) <= l.OccurrenceCount {
				continue
			}
			outcome.Repeats += len(g.sightings) - l.OccurrenceCount
		case !worthOne || room <= 0 || (offered && !s.Full):
			continue
		default:
			room--
			l = &draft
			intake.Identify(l, s.Now, func(name string) bool { return library.Find(name) != nil })
			library.Lessons = append(library.Lessons, l)
			outcome.New = append(outcome.New, l)
			s.history.Lessons[g.key] = l.ID
		}
		g.count(l)
		changed[l] = true
	}
}

// sameTrigger finds a lesson that a teammate, a person's sentence or a lost history has made of the same mistake.
func sameTrigger(library *store.Library, draft lesson.Lesson) *lesson.Lesson {
	for _, l := range library.Lessons {
		sameCommand := len(draft.CommandPatterns) > 0 && slices.Equal(l.CommandPatterns, draft.CommandPatterns) && slices.Equal(l.PathPatterns, draft.PathPatterns)
		if sameCommand || l.Summary == draft.Summary {
			return l
		}
	}
	return nil
}

// unseen returns the candidates that no scan has counted, and their keys. A
// full scan also brings back one whose lesson file is gone.
func (s *Scan) unseen(library *store.Library) (fresh []mine.Candidate, keys []string) {
	taken := map[string]bool{}
	for _, c := range s.found {
		content := c.Hash()
		if c.Source == mine.Rewritten {
			content = c.Problem // the person's version goes on changing
		}
		key := digest("sighting", c.Session, c.Message, c.Time.UTC().Format(time.RFC3339Nano), content)
		id, counted := s.state.Counted[key]
		if taken[key] || (counted && (!s.Full || library.Find(id) != nil)) {
			continue
		}
		taken[key] = true
		fresh = append(fresh, c)
		keys = append(keys, key)
	}
	return fresh, keys
}

// withdraw archives the candidates that their only session has since cancelled.
func (s *Scan) withdraw(library *store.Library) map[*lesson.Lesson]bool {
	changed := map[*lesson.Lesson]bool{}
	for _, l := range library.With(lesson.Candidate) {
		if len(l.SourceSessionIDs) == 1 && !l.Team &&
			slices.ContainsFunc(s.miners[l.SourceSessionIDs[0]], func(m *mine.Miner) bool { return m.Cancelled(l.Problem) }) {
			l.Status = lesson.Archived
			l.ArchivedAt = s.Now
			l.ArchiveReason = "cancelled by the agent"
			changed[l] = true
		}
	}
	return changed
}

// count adds a sighting. Scores change only while no person has looked at the lesson.
func (s *Scan) count(l *lesson.Lesson, c mine.Candidate) {
	first := func(kind, name string) bool {
		key := digest(kind, l.ID, name)
		_, counted := s.state.Counted[key]
		s.state.Counted[key] = l.ID
		return !counted
	}
	undecided := l.Status == lesson.Candidate
	repeated := l.SessionCount >= 2
	if undecided && c.Source == mine.Tagged && l.Source != mine.Tagged {
		tagged := record(c)
		l.Source = c.Source
		l.Tags = tagged.Tags
		l.Confidence = c.Confidence
		l.Priority = c.Priority
		repeated = false
	}
	l.OccurrenceCount++
	known := slices.Contains(l.SourceSessionIDs, c.Session)
	if first("session", c.Session) && !known {
		l.SessionCount++
		if len(l.SourceSessionIDs) < maxSessionIDs {
			l.SourceSessionIDs = append(l.SourceSessionIDs, text.First(c.Session, 128))
		}
	}
	if first("project", project(c.Dir)) && !known {
		l.ProjectCount++
	}
	if undecided && !repeated && l.SessionCount >= 2 {
		l.Priority = min(10, l.Priority+2)
		l.Confidence = Raise(l.Confidence, 0.1)
	}
}

// Raise adds to a confidence, up to 1 and without a binary fraction's tail.
func Raise(confidence, by float64) float64 { return min(1, math.Round((confidence+by)*100)/100) }

// project names the primary checkout that holds a folder, or else the folder.
func project(dir string) string {
	if strings.ContainsAny(dir, `/\`) {
		if checkout, err := git.Find(dir); err == nil {
			dir = checkout.Primary
		}
	}
	return lesson.ProjectID(dir)
}

// record words a redacted candidate as a lesson.
func record(c mine.Candidate) lesson.Lesson {
	l := lesson.New()
	l.Status = lesson.Candidate
	l.Source = c.Source
	l.Priority = c.Priority
	l.Confidence = c.Confidence
	l.Problem = text.Printable(c.Problem)
	l.Solution = text.Printable(c.Solution)
	l.Summary = summary(l.Problem)
	l.ToolNames = text.List(c.Tool)
	l.Trigger = text.First(text.FirstLine(c.Trigger), 200)
	for _, tag := range c.Tags[:min(len(c.Tags), maxTags)] {
		l.Tags = append(l.Tags, text.First(tag, 80))
	}
	if c.ProjectOnly {
		l.Scope = project(c.Dir)
	}
	words := strings.Fields(l.Trigger)
	onFiles := len(l.ToolNames) > 0 && !slices.Contains(l.ToolNames, "Bash")
	switch {
	case c.Source == mine.Rewritten:
		l.PathPatterns = []string{"(^|/)" + regexp.QuoteMeta(c.Trigger) + "$"}
	case len(words) == 0:
	case onFiles && len(words) == 1 && strings.ContainsAny(words[0], "./*"):
		l.PathPatterns = []string{portable(words[0])}
	default:
		l.CommandPatterns = []string{patternOf(words)}
		if len(l.ToolNames) == 0 {
			l.ToolNames = []string{"Bash"}
		}
	}
	return l
}

// portable keeps only the name of an absolute path, which holds in no other checkout.
func portable(file string) string {
	if path.IsAbs(file) {
		return path.Base(file)
	}
	return file
}

// patternOf keeps a trigger whole, up to a word that only stands for an argument.
func patternOf(words []string) string {
	standsIn := func(word string) bool { return strings.ContainsAny(word[:1], "<[") || word == "..." || word == "…" }
	if end := slices.IndexFunc(words, standsIn); end > 0 {
		words = words[:end]
	}
	return mistake.Spelling(words)
}

// summary is the first line that says something, cut at the end of a sentence or word.
func summary(problem string) string {
	chosen := text.FirstLine(problem)
	for line := range strings.Lines(problem) {
		line = strings.TrimSpace(line)
		if text.Length(line) > 10 && !strings.HasPrefix(line, "Exit code ") {
			chosen = line
			break
		}
	}
	cut := text.First(chosen, maxSummary)
	if cut == chosen {
		return chosen
	}
	if end := strings.LastIndex(cut, ". "); end >= lesson.MinText {
		return cut[:end+1]
	}
	if end := strings.LastIndex(cut, " "); end >= lesson.MinText {
		return cut[:end]
	}
	return cut
}

// dropped finds an archived lesson about the same problem, so that other words do not bring it back.
func dropped(library *store.Library, draft lesson.Lesson) *lesson.Lesson {
	for _, l := range library.With(lesson.Archived) {
		if l.Source == draft.Source && l.Trigger == draft.Trigger && text.Similarity(l.Problem, draft.Problem) >= lesson.Alike {
			return l
		}
	}
	return nil
}
