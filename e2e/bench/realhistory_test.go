package bench

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/tools"
)

const (
	realCommits = 2000
	realFiles   = 500
	mergeEvery  = 20
	tagEvery    = 100
)

type sourceFile struct {
	path  string
	lines []string
}

// author writes a history out of Go's own source code, as a script for git fast-import.
type author struct {
	script *bufio.Writer
	random *rand.Rand
	// unused is the code that later commits add.
	unused  []sourceFile
	files   []*sourceFile
	commits int
}

// goSources returns the files of up to 3,000 lines, in a fixed order that mixes the packages.
func goSources(b *testing.B, random *rand.Rand) (sources []sourceFile) {
	root := filepath.Join(strings.TrimSpace(output(b, "go", "env", "GOROOT")), "src") + "/"
	require.NoError(b, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, root)
		if filepath.Ext(name) != ".go" || strings.Contains(name, "testdata") || strings.HasPrefix(name, "cmd/") {
			return err
		}
		data, _ := os.ReadFile(path)
		if lines := slices.Collect(strings.Lines(string(data))); len(lines) >= 60 && len(lines) <= 3000 {
			sources = append(sources, sourceFile{name, lines})
		}
		return err
	}))
	random.Shuffle(len(sources), func(i, j int) { sources[i], sources[j] = sources[j], sources[i] })
	return sources
}

func (a *author) begin(ref string, parents ...int) int {
	a.commits++
	when := time.Now().Unix() - int64(2*realCommits-a.commits)*3600
	fmt.Fprintf(a.script, "commit refs/heads/%s\nmark :%d\ncommitter Dev <dev@example.com> %d +0000\ndata 6\nChange\n", ref, a.commits, when)
	for n, parent := range parents {
		fmt.Fprintf(a.script, "%s :%d\n", []string{"from", "merge"}[n], parent)
	}
	return a.commits
}

func (a *author) put(files ...*sourceFile) {
	for _, file := range files {
		text := strings.Join(file.lines, "")
		fmt.Fprintf(a.script, "M 644 inline %s\ndata %d\n%s\n", file.path, len(text), text)
	}
}

func (a *author) create() {
	file := a.unused[0]
	a.unused = a.unused[1:]
	a.files = append(a.files, &file)
	a.put(&file)
}

func (a *author) newLines(count int) []string {
	last := &a.unused[len(a.unused)-1]
	taken := last.lines[max(0, len(last.lines)-count):]
	last.lines = last.lines[:len(last.lines)-len(taken)]
	if len(last.lines) < 10 {
		a.unused = a.unused[:len(a.unused)-1]
	}
	return taken
}

// choose picks the files of a commit: mostly a few, now and then hundreds, and some files far more often than others.
func (a *author) choose(except []*sourceFile) (chosen []*sourceFile) {
	count := 1
	switch roll := a.random.IntN(1000); {
	case roll < 3:
		count = 200 + a.random.IntN(100)
	case roll < 25:
		count = 20 + a.random.IntN(40)
	case roll < 170:
		count = 5 + a.random.IntN(10)
	case roll < 550:
		count = 2 + a.random.IntN(3)
	}
	for range count {
		skewed := a.random.Float64() * a.random.Float64()
		file := a.files[int(skewed*float64(len(a.files)))]
		if !slices.Contains(chosen, file) && !slices.Contains(except, file) {
			chosen = append(chosen, file)
		}
	}
	return chosen
}

func (a *author) edit(files []*sourceFile) {
	for _, file := range files {
		for range 1 + a.random.IntN(4) {
			size := []int{2, 2, 6, 25}[a.random.IntN(4)]
			at := a.random.IntN(len(file.lines))
			end := min(len(file.lines), at+a.random.IntN(size))
			file.lines = slices.Concat(file.lines[:at], a.newLines(1+a.random.IntN(size)), file.lines[end:])
		}
	}
	a.put(files...)
}

func (a *author) rename() {
	file := a.files[a.random.IntN(len(a.files))]
	renamed := strings.TrimSuffix(file.path, ".go") + "2.go"
	fmt.Fprintf(a.script, "R %s %s\n", file.path, renamed)
	file.path = renamed
}

func (a *author) write() {
	tip := a.begin("main")
	fmt.Fprintln(a.script, "from refs/heads/main^0")
	for range realFiles {
		a.create()
	}
	for step := 1; a.commits < realCommits; step++ {
		var onSide []*sourceFile
		side := 0
		if step%mergeEvery == 0 {
			side = a.begin("side", tip)
			onSide = a.choose(nil)
			a.edit(onSide)
		}
		tip = a.begin("main", tip)
		a.edit(a.choose(onSide))
		switch {
		case side != 0:
			tip = a.begin("main", tip, side)
			a.put(onSide...)
		case a.random.IntN(10) == 0:
			a.create()
		case a.random.IntN(40) == 0:
			a.rename()
		}
		if step%tagEvery == 0 {
			fmt.Fprintf(a.script, "reset refs/tags/v%d\nfrom :%d\n", step/tagEvery, tip)
		}
	}
}

// realHistory is a checkout with such a history. Records has one for each commit but the first, oldest first.
type realHistory struct {
	tools.World
	records []string
	// busy is the file that changes most, and usual one of the others.
	busy, usual string
}

func newRealHistory(b *testing.B) realHistory {
	w := repository(b, 0)
	base := w.Git("rev-parse", "HEAD")
	random := rand.New(rand.NewPCG(1, 2))
	script, writer := io.Pipe()
	a := author{script: bufio.NewWriter(writer), random: random, unused: goSources(b, random)}
	go func() {
		a.write()
		_ = writer.CloseWithError(a.script.Flush())
	}()
	importer := w.Command(b.Context(), "git", "-c", "pack.compression=1", "fast-import", "--quiet", "--depth=0")
	importer.Stdin = script
	printed, err := importer.CombinedOutput()
	require.NoError(b, err, string(printed))
	w.Git("reset", "-q", "--hard")
	w.Git("branch", "-qD", "side")
	w.Git("repack", "-adfq", "--window=4")
	w.Git("pack-refs", "--all")
	commits := strings.Fields(w.Git("rev-list", "--reverse", base+"..HEAD"))[1:]
	return realHistory{World: w, records: recordsOf(w, commits), busy: a.files[0].path, usual: a.files[realFiles/5].path}
}

// recordsOf lets the hooks make up for commits as if they had missed them, and gives two in three to agents.
func recordsOf(w tools.World, commits []string) (records []string) {
	const logFile = ".git/logs/HEAD"
	var log strings.Builder
	for n, commit := range commits {
		fmt.Fprintf(&log, "%s %s Dev <dev@example.com> %d +0000\tcommit: Change\n", commits[max(0, n-1)], commit, time.Now().Unix())
	}
	w.Write(logFile, log.String())
	w.Must("trace-hook", "git", "finish")
	w.Write(logFile, "")
	var names strings.Builder
	for _, commit := range commits {
		fmt.Fprintf(&names, "refs/notes/trace:%s/%s\n", commit[:2], commit[2:])
	}
	for line := range strings.Lines(w.Input(names.String()).Git("cat-file", "--batch")) {
		if !strings.HasPrefix(line, "{") {
			continue
		}
		if n := len(records); n%3 != 2 {
			line = givenToAgent(line, fmt.Sprintf("%08x-0000-4000-8000-000000000000", n/10))
		}
		records = append(records, line)
	}
	require.Len(w.T, records, len(commits))
	return records
}

var (
	removedRanges = regexp.MustCompile(`"removed":\[[][0-9,]*`)
	rangeOwner    = regexp.MustCompile(`\d+]`)
)

// givenToAgent makes a session the owner of the lines that a record of a person's adds.
func givenToAgent(record, session string) string {
	const person = `{"owner":"human"}`
	agent := fmt.Sprintf(`{"owner":"ai","session":%q,"agent":"claude-code","model":"claude-sonnet-4-5"}`, session)
	remover := fmt.Sprint(strings.Count(record, `{"owner":`), "]")
	record = strings.Replace(record, person, agent, 1)
	record = strings.Replace(record, `],"files":`, ","+person+`],"files":`, 1)
	return removedRanges.ReplaceAllStringFunc(record, func(ranges string) string { return rangeOwner.ReplaceAllString(ranges, remover) })
}

// keepRecords makes the notes ref hold the first record, and then one in so many. They are stored as the tools store them.
func (h realHistory) keepRecords(oneIn int) {
	var script strings.Builder
	script.WriteString("commit refs/notes/trace\ncommitter Dev <dev@example.com> 1 +0000\ndata 0\n")
	for n := 0; n < len(h.records); n += oneIn {
		_, commit, _ := strings.Cut(h.records[n], `"commit":"`)
		fmt.Fprintf(&script, "M 644 inline %s/%s\ndata %d\n%s\n", commit[:2], commit[2:40], len(h.records[n]), h.records[n])
	}
	h.Input(script.String()).Git("fast-import", "--quiet", "--force", "--depth=0")
	h.Git("repack", "-adq")
}
