package bench

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/cost"
	"github.com/trace/trace/e2e/internal/tools"
)

const (
	historyCommits = 5000
	historyFiles   = 200
	fileLines      = 200
	editRemoves    = 4
	editAdds       = 6
)

func historyPath(file int) string { return fmt.Sprintf("src/%02d/%03d.py", file/10, file) }

// edit replaces a few lines of a file that had that many, after the line at.
type edit struct {
	path      string
	at, lines int
}

// longHistory is a checkout whose commits each edit three files and have a
// record. Two in three are an agent's, and one in ten edits the first file.
func longHistory(b *testing.B) tools.World {
	w, random := repository(b, 0), rand.New(rand.NewPCG(1, 2))
	var script strings.Builder
	begin := func(ref string, n int) {
		fmt.Fprintf(&script, "commit %s\ncommitter Dev <dev@example.com> %d +0000\ndata 4\nEdit\n", ref, time.Now().Unix()-int64(historyCommits-n)*600)
	}
	put := func(path, text string) { fmt.Fprintf(&script, "M 644 inline %s\ndata %d\n%s\n", path, len(text), text) }
	begin("refs/heads/main", 0)
	script.WriteString("from refs/heads/main^0\n")
	files := make([][]string, historyFiles)
	for i := range files {
		files[i] = slices.Collect(strings.Lines(code(fmt.Sprint(i), fileLines)))
		put(historyPath(i), strings.Join(files[i], ""))
	}
	edits := make([][]edit, historyCommits)
	for n := range edits {
		begin("refs/heads/main", n+1)
		chosen := random.Perm(historyFiles)[:3]
		if n%10 == 0 && !slices.Contains(chosen, 0) {
			chosen[0] = 0
		}
		for _, i := range slices.Sorted(slices.Values(chosen)) {
			e := edit{historyPath(i), 1 + random.IntN(len(files[i])-editRemoves-1), len(files[i])}
			files[i] = slices.Replace(files[i], e.at, e.at+editRemoves, slices.Collect(strings.Lines(code(fmt.Sprint(n, "_", i), editAdds)))...)
			put(e.path, strings.Join(files[i], ""))
			edits[n] = append(edits[n], e)
		}
	}
	w.Input(script.String()).Git("fast-import", "--quiet")

	script.Reset()
	begin("refs/notes/trace", historyCommits)
	script.WriteString("from refs/notes/trace^0\n")
	log := w.Git("log", "--reverse", "--raw", "--no-abbrev", "--format=@%H %T %ct", fmt.Sprint("-", historyCommits))
	for n, entry := range strings.Split(log, "@")[1:] {
		put(entry[:2]+"/"+entry[2:40], recordOf(n, strings.Fields(entry), edits[n]))
	}
	w.Input(script.String()).Git("fast-import", "--quiet")
	w.Git("reset", "-q", "--hard")
	w.Git("repack", "-adfq")
	w.Git("gc", "-q")
	return w
}

// recordOf writes a record as the hooks would, from the words of a commit's entry in git log --raw.
func recordOf(n int, words []string, edits []edit) string {
	owner, generated := `{"owner":"human"}`, ""
	digests := func(count int) string {
		sum := sha256.Sum256(fmt.Append(nil, n, count))
		encoded, _ := json.Marshal(slices.Repeat(sum[:8], count))
		return string(encoded)
	}
	removedSums := ""
	if n%3 > 0 {
		session := fmt.Sprintf("%08x-0000-4000-8000-000000000000", n/10)
		owner = fmt.Sprintf(`{"owner":"ai","session":%q,"agent":"claude-code","model":"claude-sonnet-4-5","call":"toolu_%024d"}`, session, n)
		generated, removedSums = fmt.Sprintf(`,"generated":{%q:{"added":200,"removed":100}}`, session), `,"removed_sums":`+digests(2*editRemoves)
	}
	var files []string
	for i, e := range edits {
		lines, blobs := e.lines+editAdds-editRemoves, words[3+6*i+2:]
		files = append(files, fmt.Sprintf(
			`{"path":%q,"old":%q,"blob":%q,"lines":%d,"kept":[[1,%d,0,1],[%d,%d,0,%d]],"added":[[%d,%d,0]],"removed":[[%d,%d,0]],"sums":[{"start":%d,"data":%s}]%s}`,
			e.path, blobs[0], blobs[1], lines, e.at, e.at+editAdds+1, lines, e.at+editRemoves+1,
			e.at+1, e.at+editAdds, e.at+1, e.at+editRemoves, e.at, digests(editAdds+2), removedSums))
	}
	return fmt.Sprintf(`{"format":"trace-commit-record","version":1,"commit":%q,"tree":%q,"time":%s,"owners":[%s],"files":[%s]%s}`+"\n",
		words[0], words[1], words[2], owner, strings.Join(files, ","), generated)
}

func BenchmarkViews(b *testing.B) {
	w := longHistory(b)
	result := w.Must("trace", "stats", "--json")
	require.Empty(b, result.Stderr)
	require.Contains(b, result.Stdout, fmt.Sprintf(`"ai_lines_added":%d,`, historyCommits*2/3*3*editAdds))
	busy, quiet := historyPath(0), historyPath(1)
	for _, c := range []struct {
		name      string
		ours, git []string
		rounds    int
	}{
		{name: "blame/busy-file", ours: []string{"blame", busy}},
		{name: "blame/quiet-file", ours: []string{"blame", quiet}},
		{name: "blame/revision", ours: []string{"blame", "HEAD~100", "--", quiet}},
		{name: "stats", ours: []string{"stats"}, git: []string{"log", "--numstat"}, rounds: 3},
	} {
		if c.git == nil {
			c.git = c.ours
		}
		b.Run(c.name, func(b *testing.B) {
			w := w.For(b)
			ratio := cost.Ratio(b, cmp.Or(c.rounds, 9),
				func() time.Duration {
					require.NoError(b, os.RemoveAll(w.Path(cacheDir)))
					return measure(w, "trace", c.ours...)
				},
				func() time.Duration { return measure(w, "git", c.git...) })
			cost.Report(b, ratio, 2, "x-git")
		})
	}
}
