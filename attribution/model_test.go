package attribution_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/attribution"
)

// The model knows who wrote each line without any diff. Distinct lines name
// their author. So do an agent's braces and blanks, if they replaced and touched no
// equal line, while they stay between the distinct lines that they were written with.
// Elsewhere equal lines make the truth undecidable, and an agent may own one only
// if it has put such a line in the file.
type model struct {
	world
	rand    *rand.Rand
	authors map[string]string
	repeats map[string]map[string]bool
	// enclosed has the author of each run of braces and blanks, keyed with the lines round it.
	enclosed map[string]string
	serial   int
	steps    []string
	checked  int
}

var modelFiles = []string{"f0.go", "f1.go", "f2.go"}

// TestModel takes TRACE_MODEL_OPERATIONS and TRACE_MODEL_SEED from the environment.
func TestModel(t *testing.T) {
	t.Parallel()
	const perRepository = 100
	operations, seed := 200, 1
	if n, err := strconv.Atoi(os.Getenv("TRACE_MODEL_OPERATIONS")); err == nil {
		operations = n
	}
	if n, err := strconv.Atoi(os.Getenv("TRACE_MODEL_SEED")); err == nil {
		seed = n
	}
	for n := seed; n < seed+operations/perRepository; n++ {
		t.Run(fmt.Sprint("seed ", n), func(t *testing.T) {
			t.Parallel()
			m := &model{world: newWorld(t, true), rand: rand.New(rand.NewPCG(uint64(n), 0)), authors: map[string]string{}, enclosed: map[string]string{}, repeats: map[string]map[string]bool{}}
			for _, name := range modelFiles {
				m.repeats[name] = map[string]bool{}
				m.save("H", name, m.fresh("H", name, 6))
			}
			m.Commit("start")
			for range perRepository {
				m.step()
			}
			m.commit()
			require.Positive(t, m.checked)
		})
	}
}

func (m *model) lines(name string) []string { return slices.Collect(strings.Lines(m.Read(name))) }

func (m *model) fresh(who, name string, count int) []string {
	var block []string
	for n := range count {
		m.serial++
		line := fmt.Sprintf("value%d := by%s(%d)\n", m.serial, who, m.serial)
		if m.authors[strings.TrimSpace(line)] = who; n > 0 && m.rand.IntN(3) == 0 {
			line = []string{"}\n", "\n"}[m.rand.IntN(2)]
			m.repeats[name][who+strings.TrimSpace(line)] = true
		}
		block = append(block, line)
	}
	return block
}

// put replaces some lines by new ones.
func (m *model) put(who, name string, lines []string, from, to, count int) {
	block := m.fresh(who, name, count)
	repeated := func(line string) bool { return !strings.Contains(line, "value") }
	if who != "H" && !slices.ContainsFunc(lines[max(0, from-1):min(len(lines), to+1)], repeated) {
		for key := range enclosures(block) {
			m.enclosed[key] = who
		}
	}
	m.save(who, name, slices.Replace(lines, from, to, block...))
}

// enclosures finds the runs of braces and blanks between two distinct lines, as first and last index.
func enclosures(lines []string) map[string][2]int {
	runs, above := map[string][2]int{}, -1
	for j, line := range lines {
		if !strings.Contains(line, "value") {
			continue
		}
		if above >= 0 && j > above+1 {
			runs[strings.ReplaceAll(strings.Join(lines[above:j+1], ""), "\t", "")] = [2]int{above + 1, j - 1}
		}
		above = j
	}
	return runs
}

func (m *model) save(who, name string, lines []string) {
	if old, err := os.ReadFile(m.Path(name)); err == nil {
		left := enclosures(lines)
		for key := range enclosures(slices.Collect(strings.Lines(string(old)))) {
			if _, ok := left[key]; !ok {
				delete(m.enclosed, key)
			}
		}
	}
	text := strings.Join(lines, "")
	switch {
	case who == "H":
		m.Write(name, text)
	case m.rand.IntN(4) == 0:
		m.Write("../scratch", text)
		m.as(who).agentRuns("sed '' ../scratch > " + name)
	default:
		m.as(who).agentWrites(name, text)
	}
}

func (m *model) step() {
	who, name := []string{"H", "H", "X", "Y"}[m.rand.IntN(4)], modelFiles[m.rand.IntN(len(modelFiles))]
	lines := m.lines(name)
	from := m.rand.IntN(len(lines) + 1)
	to := min(len(lines), from+m.rand.IntN(5))
	kind := m.rand.IntN(16)
	m.steps = append(m.steps, fmt.Sprintf("%d:%s:%s:%d-%d", kind, who, name, from, to))
	switch {
	case kind < 5:
		m.put(who, name, lines, from, from, 1+m.rand.IntN(5))
	case kind < 8:
		m.put(who, name, lines, from, to, m.rand.IntN(3))
	case kind == 8:
		for i := from; i < to; i++ {
			lines[i] = "\t" + lines[i]
		}
		m.save(who, name, lines)
	case kind == 9:
		m.move(who, name, lines, from)
	case kind < 12:
		m.commit()
	default:
		m.runGit(name)
	}
}

func (m *model) move(who, name string, lines []string, from int) {
	to, target := from, modelFiles[(slices.Index(modelFiles, name)+1)%len(modelFiles)]
	for distinct := 0; distinct < 3; to++ {
		if to == len(lines) {
			return
		}
		if strings.Contains(lines[to], "value") {
			distinct++
		}
	}
	// A move shows only against a version that held the block, so a commit or a call must see it first.
	if who == "H" && m.rand.IntN(2) == 0 {
		m.commit()
	} else if who == "H" {
		lines = append(lines, m.fresh("X", name, 1)...)
		m.save("X", name, lines)
	}
	maps.Copy(m.repeats[target], m.repeats[name])
	block := slices.Clone(lines[from:to])
	m.save(who, name, slices.Delete(lines, from, to))
	m.save(who, target, append(m.lines(target), block...))
	// Commit at once: a block that is cut up before any version shows it is no longer a block.
	m.commit()
}

func (m *model) git(script string) {
	if m.rand.IntN(3) == 0 {
		script = "export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/dev/null; " + script
	}
	m.steps = append(m.steps, script)
	m.Sh(script)
}

func (m *model) commit() {
	m.git(fmt.Sprintf("git commit -qa --allow-empty -m c%d", len(m.steps)))
	m.check()
}

func (m *model) runGit(name string) {
	side := fmt.Sprintf("git commit -qa --allow-empty -m c%d && git checkout -qB side HEAD~ && echo %[1]d >> a.py && git commit -qam side && ", len(m.steps))
	scripts := []string{
		"git commit -qa --allow-empty --amend --no-edit",
		"git commit -q --allow-empty -m only " + name,
		"git add " + name,
		"git commit -q --allow-empty -m staged",
		"git stash -q; echo s >> a.py; git commit -qam under; git stash pop -q || true",
		"git checkout -q " + name,
		"git commit -qa --allow-empty -m undone && git reset -q HEAD~",
		"git commit -qa --allow-empty -m last && git reset -q --soft HEAD~2 && git commit -q --allow-empty -m squashed",
		"git commit -qa --allow-empty -m twice && { git revert --no-edit HEAD && git revert --no-edit HEAD || git reset -q --hard; }",
		side + "git checkout -q main && git rebase -q side",
		side + "git cherry-pick --allow-empty main && git checkout -qB main",
		side + "git checkout -q main && git merge -q --no-edit side",
		side + "git merge -q --squash main && git commit -q --allow-empty -m squash && git checkout -qB main",
	}
	m.git(scripts[m.rand.IntN(len(scripts))])
	m.check()
}

func (m *model) check() {
	repo := attribution.Open(m.ws())
	defer repo.Close()
	blames, err := repo.BlameAll(m.T.Context(), "HEAD", modelFiles)
	require.NoError(m.T, err)
	for _, blame := range blames {
		content, err := repo.Content(m.T.Context(), "HEAD", blame.Path)
		require.NoError(m.T, err)
		got, lines := letters(blame), slices.Collect(strings.Lines(string(content)))
		enclosed := map[int]string{}
		for key, run := range enclosures(lines) {
			for j := run[0]; j <= run[1]; j++ {
				enclosed[j] = m.enclosed[key]
			}
		}
		for j, line := range lines {
			line, owner := strings.TrimSpace(line), got[j:j+1]
			if author := cmp.Or(m.authors[line], enclosed[j]); author != "" && author != owner || author == "" && strings.Contains("XY", owner) && !m.repeats[blame.Path][owner+line] {
				m.T.Log(m.Git("log", "-2", "-p", "-U99"))
				m.T.Fatalf("%s:%d %q is given to %s in %s, after\n%s", blame.Path, j+1, line, owner, got, strings.Join(m.steps[max(0, len(m.steps)-14):], "\n"))
			}
			m.checked++
		}
	}
}
