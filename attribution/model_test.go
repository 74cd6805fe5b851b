package attribution_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/agent"
)

// model plays random work in one repository, and checks blame against its own list of authors after each commit.
type model struct {
	world
	authors
	rand   *rand.Rand
	server world
	seen   map[string][]string
	steps  []string
}

// recall counts the lines that are left at the end, and those of them that blame found.
type recall struct {
	sync.Mutex
	lines, found map[bool]int // by whether an agent wrote them
}

func number(variable string, otherwise int) int {
	n, err := strconv.Atoi(os.Getenv(variable))
	if err != nil {
		return otherwise
	}
	return n
}

// TestModel takes TRACE_MODEL_OPERATIONS and TRACE_MODEL_SEED from the environment.
func TestModel(t *testing.T) {
	t.Parallel()
	const perRepository = 100
	total := &recall{lines: map[bool]int{}, found: map[bool]int{}}
	t.Cleanup(func() {
		for byAgent, lines := range total.lines {
			t.Logf("by an agent: %t, found %d of %d lines", byAgent, total.found[byAgent], lines)
			assert.GreaterOrEqual(t, 100*total.found[byAgent], 97*lines)
		}
	})
	first := number("TRACE_MODEL_SEED", 1)
	for seed := first; seed < first+number("TRACE_MODEL_OPERATIONS", 200)/perRepository; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := &model{world: newWorld(t, true), rand: rand.New(rand.NewPCG(uint64(seed), 0)), seen: map[string][]string{}}
			m.authors = newAuthors()
			m.server = m.mate()
			m.Write("../format.sh", `sed -i.old -e "s/'/\"/g" -e '/^ *\(const\|return\|log\|import\)/s/;*$/;/' "$1" && rm "$1.old"`)
			for _, who := range []string{"H", "X"} {
				m.create(who)
				m.commit()
			}
			for range perRepository {
				m.step()
			}
			m.commit()
			m.check(total)
		})
	}
}

func pick[T any](m *model, list ...T) T { return list[m.rand.IntN(len(list))] }

func (m *model) files() []string {
	paths, err := filepath.Glob(m.Path("*.js"))
	require.NoError(m.T, err)
	for n, path := range paths {
		paths[n] = filepath.Base(path)
	}
	return paths
}

func (m *model) log(format string, args ...any) {
	m.steps = append(m.steps, fmt.Sprintf(format, args...))
}

// look lets the list of authors see each version of the files.
func (m *model) look() {
	for _, name := range m.files() {
		now := parts(m.Read(name))
		m.noteRivals(m.seen[name], now)
		m.seen[name] = now
	}
}

func (m *model) step() {
	who := pick(m, "H", "H", "X", "Y")
	name := pick(m, m.files()...)
	text := parts(m.Read(name))
	at := 1 + m.rand.IntN(len(text))
	kind := m.rand.IntN(40)
	m.log("%d by %s in %s at %d", kind, who, name, at)
	switch {
	case kind < 10 || (kind < 19 && at == len(text)):
		m.save(who, name, slices.Insert(text, at, m.function(who, m.rand.Int())))
	case kind < 15:
		body := strings.SplitAfter(text[at], "\n")
		text[at] = strings.Join(slices.Replace(body, 1, pick(m, 1, 2), m.statement(who)), "")
		m.save(who, name, text)
	case kind < 17:
		m.save(who, name, slices.Delete(text, at, at+1))
	case kind < 19:
		m.move(who, name, at)
	case kind < 21:
		m.format(who, name)
	case kind == 21:
		m.create(who)
	case kind == 22:
		m.writeUnwatched(name)
	case kind == 23:
		m.byTeammate()
	case kind == 24:
		m.squashOnServer()
	case kind < 32:
		m.commit()
	default:
		m.runGit(name)
	}
	m.look()
}

func (m *model) save(who, name string, text []string) {
	content := strings.Join(text, "")
	command := "cat > " + name + " <<'END'\n" + content + "END\n"
	way := m.rand.IntN(6)
	m.log("  saved in way %d", way)
	switch {
	case who == "H":
		m.Write(name, content)
	case way == 0:
		m.as(who).agentRuns(command)
	case way == 1:
		m.as(who).agentWrites("../generate.sh", command)
		m.as(who).agentRuns("sh ../generate.sh")
	default:
		m.as(who).agentWrites(name, content)
	}
	m.look()
}

// create starts a file. An agent may have tried one of that name, on a branch that is never merged.
func (m *model) create(who string) {
	name := fmt.Sprintf("f%d.js", len(m.steps))
	if len(m.files()) > 0 && m.rand.IntN(2) == 0 {
		m.commit()
		m.Git("checkout", "-qB", "abandoned")
		m.as("Y").agentWrites(name, m.head("Y")+m.function("Y", m.rand.Int()))
		m.git("git add -A && git commit -qm abandoned && git checkout -q main")
	}
	m.save(who, name, []string{m.head(who), m.function(who, m.rand.Int())})
	m.Git("add", name)
}

func (m *model) format(who, name string) {
	if who == "H" {
		m.Sh("sh ../format.sh " + name)
	} else {
		m.as(who).agentRuns("sh ../format.sh " + name)
	}
}

// move commits first if a person moves, since a move shows only against a version that held the block.
func (m *model) move(who, name string, at int) {
	if who == "H" {
		m.commit()
	}
	text := parts(m.Read(name))
	block := text[at]
	m.save(who, name, slices.Delete(text, at, at+1))
	target := pick(m, m.files()...)
	m.save(who, target, append(parts(m.Read(target)), block))
	m.commit()
}

// writeUnwatched adds text of which no call holds a word.
func (m *model) writeUnwatched(name string) {
	switch m.rand.IntN(3) {
	case 0:
		m.log("  a program's text")
		m.Write("../vendored", m.function(unproven, m.rand.Int()))
		m.agentRuns("F=../vendored; cat $F >> " + name)
	case 1:
		m.log("  a save during a command")
		call := agent.Call{Kind: agent.ShellCall, Tool: "Bash", Command: "./lint --all"}
		m.call(call, func() { m.append(name, m.function(unproven, m.rand.Int())) })
	default:
		m.commit()
		m.log("  an unrecorded agent")
		m.append(name, m.function(unrecorded, m.rand.Int()))
		m.Git("add", name)
		require.NoError(m.T, attribution.RecordMissed(m.T.Context(), m.ws()))
		require.NoError(m.T, attribution.NoteUnrecorded(m.ws(), record.ReasonUnrecordedAgent, time.Now()))
		m.Git("commit", "-qm", "unrecorded")
	}
}

func (m *model) byTeammate() {
	m.commit()
	m.server.Sh("git fetch -q && git reset -q --hard origin/main")
	name := pick(m, append(m.files(), fmt.Sprintf("f%d.js", len(m.steps)))...)
	if slices.Contains(m.files(), name) {
		m.server.append(name, m.function(unproven, m.rand.Int()))
	} else {
		m.server.Write(name, m.head(unproven)+m.function(unproven, m.rand.Int()))
	}
	m.server.Commit("by a teammate")
	m.git("git pull -q --ff-only " + m.server.Root + " main")
	m.check(nil)
}

func (m *model) squashOnServer() {
	m.commit()
	// Git's clock counts whole seconds, and no server squashes in the second of the commit.
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second + 20*time.Millisecond)))
	count := min(pick(m, 2, 3, 4), strings.Count(m.Git("rev-list", "--first-parent", "HEAD"), "\n"))
	m.server.Sh(fmt.Sprintf("git fetch -q && git reset -q --hard origin/main && git reset -q --soft HEAD~%d && git commit -q --allow-empty -m squash", count))
	m.git("git fetch -q " + m.server.Root + " main && git checkout -qB main FETCH_HEAD")
	m.check(nil)
}

func (m *model) git(script string) {
	if m.rand.IntN(3) == 0 {
		script = "export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/dev/null; " + script
	}
	m.log("  %s", script)
	m.Sh(script)
}

func (m *model) commit() {
	m.git(fmt.Sprintf("git commit -qa --allow-empty -m c%d", len(m.steps)))
	m.check(nil)
}

func (m *model) runGit(name string) {
	side := fmt.Sprintf("git commit -qa --allow-empty -m c%d && git checkout -qB side HEAD~ && echo %[1]d >> a.py && git commit -qam side && ", len(m.steps))
	m.git(pick(m,
		"git commit -qa --allow-empty --amend --no-edit",
		"git commit -q --allow-empty -m only "+name,
		"git add "+name,
		"git commit -q --allow-empty -m staged",
		"git stash -q; echo s >> a.py; git commit -qam under; git stash pop -q || true",
		"git checkout -q "+name,
		"git commit -qa --allow-empty -m undone && git reset -qN HEAD~ && git add -A",
		"git commit -qa --allow-empty -m last && git reset -q --soft HEAD~2 && git commit -q --allow-empty -m squashed",
		"git commit -qa --allow-empty -m twice && { git revert --no-edit HEAD && git revert --no-edit HEAD || git reset -q --hard; }",
		"git add -A && git update-ref HEAD $(git commit-tree $(git write-tree) -p HEAD -m plumbing)",
		side+"git checkout -q main && git rebase -q side",
		side+"git cherry-pick --allow-empty main && git checkout -qB main",
		side+"git checkout -q main && git merge -q --no-edit side",
		side+"git merge -q --squash main && git commit -q --allow-empty -m squash && git checkout -qB main",
	))
	m.check(nil)
}

// check fails on a wrong line. It adds to total, unless that is nil.
func (m *model) check(total *recall) {
	repo := attribution.Open(m.ws())
	defer repo.Close()
	blames, err := repo.BlameAll(m.T.Context(), "HEAD", nil)
	require.NoError(m.T, err)
	for _, blame := range blames {
		if !strings.HasSuffix(blame.Path, ".js") {
			continue
		}
		content, err := repo.Content(m.T.Context(), "HEAD", blame.Path)
		require.NoError(m.T, err)
		got := letters(blame)
		j := 0
		for _, part := range parts(string(content)) {
			for line := range strings.Lines(part) {
				author := m.of(line)
				possible := author
				if author == "" {
					author = m.of(part)
					possible = author + m.rivals[nameOf(part)]
				}
				if !allows(possible, got[j]) {
					m.T.Log(m.Git("log", "-1", "-p", "-U12", "--oneline", "--", blame.Path))
					m.T.Log(strings.Join(m.steps[max(0, len(m.steps)-24):], "\n"))
					m.T.Fatalf("%s:%d %q of %s by %s is given to %c in %s", blame.Path, j+1, line, nameOf(part), possible, got[j], got)
				}
				if total != nil && !total.add(author, got[j]) {
					m.T.Logf("%s:%d %q by %s is not found: %s", blame.Path, j+1, line, author, reasonAt(blame, j+1))
				}
				j++
			}
		}
	}
}

// add reports false for a line that blame should have found, and did not.
func (r *recall) add(author string, letter byte) bool {
	if author == unproven || author == unrecorded {
		return true
	}
	r.Lock()
	defer r.Unlock()
	r.lines[author != "H"]++
	if author[0] == letter {
		r.found[author != "H"]++
	}
	return author[0] == letter
}

func reasonAt(blame attribution.Blame, line int) record.Reason {
	at := slices.IndexFunc(blame.Ranges, func(r attribution.Range) bool { return line <= r.End })
	return blame.Ranges[at].Reason
}
