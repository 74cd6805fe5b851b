//go:build agents

package agents

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/trace/trace/e2e/agents/internal/driver"
	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// BenchmarkImportOfAHistory measures an import on real code. With no hooks installed, an agent makes the
// commits of a Go repository again, beside a person and a teammate. It only reads that repository.
func BenchmarkImportOfAHistory(b *testing.B) {
	source, revisions, _ := strings.Cut(os.Getenv("TRACE_AGENTS_HISTORY"), " ")
	require.NotEmpty(b, revisions, "set TRACE_AGENTS_HISTORY to a repository and a range")
	gofmt, err := exec.LookPath("gofmt")
	require.NoError(b, err)
	for _, agent := range chosen(b) {
		if agent.Replayed {
			continue
		}
		b.Run(agent.ID, func(b *testing.B) {
			d := agent.In(tools.NewWorldIn(b, workspace(b, agent.ID+"-history"), tools.Bin(b)))
			d.Trust()
			r := &remake{Driver: d, source: d.World.At(source), gofmt: gofmt, random: rand.New(rand.NewPCG(1, 0))}
			r.play(strings.Fields(r.source.Git("rev-list", "--reverse", "--first-parent", revisions)))
			d.World.Must("trace", "init", agent.Flag)
			d.World.Must("trace", "import")
			r.score(b)
		})
	}
}

// remake plays commits in a scratch repository.
type remake struct {
	driver.Driver
	source tools.World
	gofmt  string
	random *rand.Rand
	made   []madeCommit
	// delegated is set once a session has had its subagent, since Codex takes each name only once.
	delegated bool
}

// madeCommit says who wrote what. A person added one line to each file in byHand.
type madeCommit struct {
	id       string
	teammate bool
	byHand   map[string]string
}

func (r *remake) oneIn(n int) bool { return r.random.IntN(n) == 0 }

func (r *remake) play(commits []string) {
	const commitsPerSession = 4
	w := r.World
	w.Must("sh", "-c", `git -C "$1" archive --prefix=src/ "$2" '*.go' '*.md' | tar x`, "sh", r.source.Dir, commits[0]+"^")
	w.With("GIT_AUTHOR_NAME=Mate", "GIT_AUTHOR_EMAIL=mate@example.com").Commit("Start")
	for session := range slices.Chunk(commits, commitsPerSession) {
		tree := w
		if r.oneIn(3) {
			tree = w.At("trees/" + session[0][:8])
			w.Git("worktree", "add", "-q", tree.Dir)
		}
		r.delegated = false
		var steps []model.Step
		for _, id := range session {
			steps = append(steps, r.commit(tree, id)...)
		}
		r.Run(driver.Turn{Prompt: "Go on.", Steps: steps})
		if tree.Dir != w.Dir {
			w.Git("merge", "-q", "--ff-only", tree.Git("rev-parse", "HEAD"))
			w.Git("worktree", "remove", tree.Dir)
		}
	}
}

// commit returns the steps that lead to a commit.
func (r *remake) commit(tree tools.World, id string) []model.Step {
	made := madeCommit{teammate: r.oneIn(8), byHand: map[string]string{}}
	var steps []model.Step
	for _, name := range strings.Fields(r.source.Git("diff", "--name-only", "--no-renames", "--diff-filter=AM", id+"^", id, "--", "*.go", "*.md")) {
		path := tree.Path("src/" + name)
		text := r.source.Must("git", "show", id+":"+name).Stdout
		switch {
		case made.teammate:
			steps = append(steps, model.Meanwhile(func() { tree.Write(path, text) }))
			continue
		case r.Subagents && r.oneIn(12) && !r.delegated:
			r.delegated = true
			steps = append(steps, model.Subagent(r.writeFile(path, text)...))
		default:
			steps = append(steps, r.writeFile(path, text)...)
		}
		if r.oneIn(4) {
			lines := slices.Collect(strings.Lines(text))
			note := fmt.Sprintf("// A person's note on %.8s.\n", id)
			made.byHand["src/"+name] = note
			noted := strings.Join(slices.Insert(lines, r.random.IntN(len(lines)+1), note), "")
			steps = append(steps, model.Meanwhile(func() { tree.Write(path, noted) }))
		}
	}
	return append(steps, model.Meanwhile(func() {
		author := tree
		if made.teammate {
			author = tree.With("GIT_AUTHOR_NAME=Mate", "GIT_AUTHOR_EMAIL=mate@example.com")
		}
		author.Git("add", "-A")
		author.Git("commit", "-q", "--allow-empty", "-m", id)
		made.id = tree.Git("rev-parse", "HEAD")
		r.made = append(r.made, made)
	}))
}

var padding = regexp.MustCompile(`(\S)  +`)

// writeFile may first write a draft, which is not aligned and has lines to mend, and format that.
func (r *remake) writeFile(path, text string) []model.Step {
	if filepath.Ext(path) != ".go" || !r.oneIn(3) {
		return []model.Step{r.changeFile(path, func(string) string { return text })}
	}
	draft := func(before string) string {
		lines := slices.Collect(strings.Lines(text))
		for n, line := range lines {
			if strings.Contains(before, line) {
				continue
			}
			lines[n] = padding.ReplaceAllString(strings.Replace(line, " := ", ":=", 1), "$1 ")
			if r.oneIn(15) {
				lines[n] = strings.TrimSuffix(lines[n], "\n") + " // TODO\n"
			}
		}
		return strings.Join(lines, "")
	}
	return []model.Step{r.changeFile(path, draft), model.Shell(r.gofmt + " -w " + path), r.changeFile(path, func(string) string { return text })}
}

// changeFile uses the file tools, and for one file in five the shell.
func (r *remake) changeFile(path string, change func(before string) string) model.Step {
	return model.Decide(func(model.Request) []model.Step {
		data, missing := os.ReadFile(path)
		text := change(string(data))
		inShell := r.oneIn(5)
		// Models often check their work in the same command, which then often fails.
		check := []string{"true", "true", "false"}[r.random.IntN(3)]
		switch {
		case missing != nil && inShell:
			return []model.Step{model.Shell(fmt.Sprintf("mkdir -p %s && cat > %s <<'END_OF_FILE'\n%sEND_OF_FILE\n%s", filepath.Dir(path), path, text, check))}
		case missing != nil:
			return []model.Step{model.Write(path, text)}
		}
		edits := r.editsOf(path, string(data), text)
		if !inShell {
			return append([]model.Step{model.Read(path)}, edits...)
		}
		script := fmt.Sprintf("p = %q\ns = open(p).read()\n", path)
		for _, edit := range edits {
			script += fmt.Sprintf("s = s.replace(%s, %s)\n", pythonText(edit.Old), pythonText(edit.Text))
		}
		return []model.Step{model.Shell("python3 - <<'END_OF_FILE'\n" + script + "open(p, 'w').write(s)\nEND_OF_FILE\n" + check)}
	})
}

func pythonText(text string) string {
	return "'''" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'''"
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// editsOf returns an edit for each hunk, with as much context as makes its place certain.
func (r *remake) editsOf(path, before, after string) []model.Step {
	r.World.Write("../wanted", after)
	diff := r.World.Run("git", "diff", "--no-index", "--histogram", "-U1", path, "../wanted").Stdout
	lines := slices.Collect(strings.Lines(before))
	wanted := slices.Collect(strings.Lines(after))
	number := func(text string) int {
		n, err := strconv.Atoi(text)
		if err != nil {
			return 1 // A diff leaves out a length of one.
		}
		return n
	}
	var edits []model.Step
	for _, hunk := range hunkHeader.FindAllStringSubmatch(diff, -1) {
		start := number(hunk[2]) - 1
		end := start + number(hunk[1])
		next := slices.Concat(lines[:start], wanted[start:start+number(hunk[3])], lines[end:])
		whole := strings.Join(lines, "")
		quote := func(all []string) string {
			return strings.TrimSuffix(strings.Join(all[start:end+len(all)-len(lines)], ""), "\n")
		}
		// Some tools lose a blank line at the end of an edit.
		for end-start < len(lines) && (strings.Index(whole, quote(lines)) != strings.LastIndex(whole, quote(lines)) || lines[end-1] == "\n") {
			start = max(0, start-1)
			end = min(len(lines), end+1)
		}
		edits = append(edits, model.Edit(path, quote(lines), quote(next)))
		lines = next
	}
	return edits
}

func (r *remake) score(b *testing.B) {
	w := r.World
	var added, proven, others, byHand int
	for _, made := range r.made {
		var stats struct {
			AI      int `json:"ai_lines_added"`
			Unknown int `json:"unknown_lines_added"`
		}
		require.NoError(b, json.Unmarshal([]byte(w.Must("trace", "stats", "--json", made.id+"^!").Stdout), &stats))
		if made.teammate {
			assert.Zero(b, stats.AI, "lines on the teammate's commit %s", made.id)
			others += stats.Unknown
			continue
		}
		added += stats.AI + stats.Unknown
		proven += stats.AI
		w.Git("checkout", "-q", made.id)
		for path, note := range made.byHand {
			for _, line := range blame(w, path)[path] {
				if line.Text+"\n" == note {
					byHand++
					assert.Equal(b, "unknown", line.Owner, "a person's line in %s of %s", path, made.id)
				}
			}
		}
	}
	b.Logf("%d commits: proved %d of %d added lines (%.1f%%). The person wrote %d of them, and the teammate %d more.",
		len(r.made), proven, added, 100*float64(proven)/float64(added), byHand, others)
	assert.GreaterOrEqual(b, 100*proven, 70*added)
}
