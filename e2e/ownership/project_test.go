// Package ownership_test checks, through the built tools alone, whose each line is.
package ownership_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { os.Exit(tools.Main(m)) }

// project is a checkout. What its methods do, a person does.
type project struct {
	tools.World
}

// newProject returns a recorded project on the branch "work". A person has
// committed "app" with the four lines old1 to old4, and pushed main.
func newProject(t *testing.T, beforeInit ...string) project {
	t.Helper()
	t.Parallel()
	p := project{tools.NewWorld(t)}
	for _, command := range beforeInit {
		p.Sh(command)
	}
	return p.start()
}

func (p project) start() project {
	p.T.Helper()
	p.Must("trace", "init", "--claude", "--local")
	p.Write("app", lines("old", 4))
	p.Commit("Add the app")
	p.Sh("git push -q origin main && git checkout -qb work")
	return p
}

func (p project) at(dir string) project { return project{p.At(dir)} }

func (p project) agent() *fakeclaude.Session { return fakeclaude.Start(p.World, "Build it.") }

// line is one line of code that no other tag or number gives.
func line(tag string, n int) string { return fmt.Sprintf("%s%d := load(%q, %d)\n", tag, n, tag, n*11) }

func lines(tag string, count int) (text string) {
	for n := 1; n <= count; n++ {
		text += line(tag, n)
	}
	return text
}

func (p project) add(name, text string) {
	p.T.Helper()
	p.Write(name, p.Read(name)+text)
}

func (p project) replace(name, old, replacement string) {
	p.T.Helper()
	require.Contains(p.T, p.Read(name), old)
	p.Write(name, strings.Replace(p.Read(name), old, replacement, 1))
}

// insert has the agent add text after a line of "app".
func insert(s *fakeclaude.Session, after, text string) { s.Edit("app", after, after+text) }

// mixedCommit commits three AI lines and then two human ones at the end of "app".
func (p project) mixedCommit() *fakeclaude.Session {
	s := p.agent()
	insert(s, line("old", 4), lines("ai", 3))
	p.add("app", lines("mine", 2))
	p.Commit("Extend the app")
	return s
}

// advanceMain puts a line at the top of "app" on main.
func (p project) advanceMain() {
	p.Git("checkout", "-q", "main")
	p.Write("app", line("top", 1)+p.Read("app"))
	p.Commit("Move on")
	p.Git("checkout", "-q", "-")
}

// expect checks the owner of each line at HEAD: H is human, U unknown, a dot
// either of those, A any session, and a digit that one of the sessions.
func (p project) expect(name, want string, sessions ...*fakeclaude.Session) {
	p.T.Helper()
	var blame struct {
		Ranges []struct {
			Start, End     int
			Owner, Session string
		}
	}
	require.NoError(p.T, json.Unmarshal([]byte(p.Must("trace", "blame", "--json", "HEAD", "--", name).Stdout), &blame))
	got := ""
	for _, r := range blame.Ranges {
		require.Equal(p.T, len(got)+1, r.Start, "ranges of %s", name)
		mark := strings.ToUpper(r.Owner[:1])
		for i, s := range sessions {
			if s.ID == r.Session {
				mark = fmt.Sprint(i + 1)
			}
		}
		got += strings.Repeat(mark, r.End-r.Start+1)
	}
	pattern := strings.NewReplacer(" ", "", ".", "[HU]").Replace(want)
	assert.True(p.T, regexp.MustCompile("^"+pattern+"$").MatchString(got), "owners of %s: want %s, got %s", name, want, got)
}

// expectAdded checks the AI and human lines that a range of commits adds.
func (p project) expectAdded(revs string, ai, human int) {
	p.T.Helper()
	var stats struct {
		AI    int `json:"ai_lines_added"`
		Human int `json:"human_lines_added"`
	}
	require.NoError(p.T, json.Unmarshal([]byte(p.Must("trace", "stats", "--json", revs).Stdout), &stats))
	assert.Equal(p.T, [2]int{ai, human}, [2]int{stats.AI, stats.Human}, "AI and human lines of %s", revs)
}

func (p project) expectTrailer(sessions ...*fakeclaude.Session) {
	p.T.Helper()
	var want []string
	for _, s := range sessions {
		want = append(want, s.ID)
	}
	trailer := p.Git("log", "-1", "--format=%(trailers:key=Chainloop-Trace-Sessions,valueonly)")
	assert.ElementsMatch(p.T, want, strings.Fields(strings.ReplaceAll(trailer, ",", " ")), "sessions in the trailer")
}

// counts is what a session's evidence says of its lines.
type counts struct {
	AI        int `json:"ai_lines_added"`
	Human     int `json:"human_lines_added"`
	AIRemoved int `json:"ai_lines_removed"`
	Generated int `json:"ai_generated_lines_added"`
}

func (p project) evidenceDir(s *fakeclaude.Session) string {
	return filepath.Join(p.Git("rev-parse", "--path-format=absolute", "--git-common-dir"), "chainloop-trace", "local-sessions", s.ID)
}

func (p project) expectEvidence(s *fakeclaude.Session, want counts) {
	p.T.Helper()
	var statement struct {
		Predicate struct {
			Materials []struct {
				Digest      map[string]string
				Annotations map[string]any
			}
		}
	}
	dir := p.evidenceDir(s)
	require.NoError(p.T, json.Unmarshal([]byte(p.Read(filepath.Join(dir, "statement.json"))), &statement))
	var document struct {
		Data struct {
			Counts *counts `json:"code_changes"`
		}
	}
	for _, material := range statement.Predicate.Materials {
		if material.Annotations["chainloop.material.type"] == "CHAINLOOP_AI_CODING_SESSION" {
			require.NoError(p.T, json.Unmarshal([]byte(p.Read(filepath.Join(dir, "materials", "sha256-"+material.Digest["sha256"]))), &document))
		}
	}
	assert.Equal(p.T, &want, document.Data.Counts)
}
