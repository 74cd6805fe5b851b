package command_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// episode is a stretch of a session.
type episode struct {
	Sessions int
	// Lesson is part of the summary that it should give, or "" where it should give none.
	Lesson        string
	Fires, Spares string
	Steps         []struct {
		Run, Output, File, Old, New, Person, Refused string
		Status                                       int
	}
}

func episodesIn(t *testing.T, name string) (all []episode) {
	data, err := os.ReadFile(filepath.Join("testdata", "corpus", name))
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(data, &all))
	return all
}

func (s *diary) plays(e episode) {
	s.person("Next task")
	for _, step := range e.Steps {
		switch {
		case step.Person != "":
			s.person(step.Person)
		case step.Refused != "" && step.File != "":
			s.refusedFor("Edit", fields{"file_path": "/p/" + step.File, "new_string": step.New}, step.Refused)
		case step.Refused != "":
			s.refusedFor("Bash", fields{"command": step.Run}, step.Refused)
		case step.File != "":
			s.edits(step.File, step.Old, step.New)
		case step.Status != 0:
			s.fails(step.Run, step.Output)
		default:
			s.runs(step.Run, step.Output)
		}
	}
}

func TestThreeHundredSessionsGiveOnlyTheLessonsInThem(t *testing.T) {
	d := newDesk(t)
	sessions := make([]*diary, 300)
	for n := range sessions {
		sessions[n] = d.session(fmt.Sprint("s", n))
	}
	random := rand.New(rand.NewPCG(1, 2))
	var wanted []string
	for _, e := range episodesIn(t, "tools.yaml") {
		among := len(sessions)
		if e.Lesson != "" {
			wanted = append(wanted, e.Lesson)
			among = 100 // Most sessions hold no mistake.
		}
		for _, n := range random.Perm(among)[:cmp.Or(e.Sessions, 1)] {
			sessions[n].plays(e)
		}
	}
	d.run(0, "scan", "logs")
	found := d.candidates()
	assert.Contains(t, found[0], "no-explicit-any", "the most widespread comes first")
	for _, words := range wanted {
		at := slices.IndexFunc(found, func(summary string) bool { return strings.Contains(summary, words) })
		if assert.GreaterOrEqual(t, at, 0, "no candidate about %s", words) {
			found = slices.Delete(found, at, at+1)
		}
	}
	assert.Empty(t, found, "candidates that nobody would keep")
}

func TestARemarkAboutOneTaskIsNoLesson(t *testing.T) {
	t.Parallel()
	d := anotherDesk(t)
	for n, e := range episodesIn(t, "people.yaml") {
		if e.Lesson == "" {
			d.session(fmt.Sprint("s", n)).plays(e)
		}
	}
	d.run(0, "scan", "logs")
	assert.Empty(t, d.candidates())
}

func TestACorrectionFiresAtWhatWasCorrected(t *testing.T) {
	t.Parallel()
	for _, e := range episodesIn(t, "people.yaml") {
		if e.Lesson == "" {
			continue
		}
		d := anotherDesk(t)
		d.session("s").plays(e)
		d.run(0, "scan", "logs")
		found := d.candidates()
		if !assert.Len(t, found, 1, e.Lesson) {
			continue
		}
		assert.Contains(t, found[0], e.Lesson)
		d.promoteAll()
		assert.True(t, e.Fires == "" || d.fires(e.Fires), e.Fires)
		assert.False(t, d.fires(cmp.Or(e.Spares, "ls")), e.Spares)
	}
}
