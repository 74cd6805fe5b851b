package bench

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/e2e/internal/cost"
	"github.com/trace/trace/e2e/internal/fakeclaude"
	"github.com/trace/trace/e2e/internal/tools"
)

const hooksOff = "core.hooksPath=/dev/null"

// twin copies a checkout. In one repository, a hook would also record what was done with hooks off.
func twin(w tools.World) tools.World {
	w.Must("cp", "-a", ".", "../twin")
	return w.At("../twin")
}

func BenchmarkRebase(b *testing.B) {
	const commits = 100
	w := repository(b, smallRepository)
	w.Git("checkout", "-qb", "work")
	s := fakeclaude.Start(w, "Work.")
	for n := range commits {
		anchor := fmt.Sprintf("value_app_%d = ", n+1)
		s.Edit("app.py", anchor, code(fmt.Sprint("ai", n), 5)+anchor)
		w.Git("commit", "-qam", fmt.Sprint("Step ", n))
	}
	plain := twin(w)
	for name, editor := range map[string]string{"picks": "true", "fixups": "sed -i 2,\\$s/^pick/fixup/"} {
		b.Run(name, func(b *testing.B) {
			rebase := func(w tools.World) func() time.Duration {
				return func() time.Duration {
					w.Git("checkout", "-q", "main")
					w.Write("moved.txt", time.Now().String())
					w.Commit("Move on")
					w.Git("checkout", "-q", "--detach", "work")
					return measure(w.With("GIT_SEQUENCE_EDITOR="+editor), "git", "rebase", "-qi", "main")
				}
			}
			ratio := cost.Ratio(b, 5, rebase(w.For(b)), rebase(plain.For(b).With("GIT_CONFIG_PARAMETERS='"+hooksOff+"'")))
			require.Contains(b, w.Must("trace", "stats", "--json", "main..HEAD").Stdout, fmt.Sprintf(`"ai_lines_added":%d,`, commits*5))
			require.Contains(b, w.Git("notes", "--ref=trace", "show"), s.ID)
			cost.Report(b, ratio, 3, "x-hooks-off")
		})
	}
}

func BenchmarkCommitOfManyFiles(b *testing.B) {
	w := repository(b, smallRepository)
	s := fakeclaude.Start(w, "Work.")
	s.Write("ai.py", code("ai", 10))
	for n := range 16_000 {
		w.Write(fmt.Sprintf("vendor/%d/%d.py", n/100, n), code(fmt.Sprint("vendor", n), 10))
	}
	plain := twin(w)
	// The hooks have all the time that they need here, so no work hides in the background.
	ours := measure(w, "sh", "-c", "git add -A && git -c maintenance.auto=false commit -qm Vendor")
	baseline := measure(plain, "sh", "-c", "git add -A && git -c maintenance.auto=false -c "+hooksOff+" commit -qm Vendor")
	require.Contains(b, w.Git("notes", "--ref=trace", "show"), s.ID)
	b.Logf("%v against %v", ours, baseline)
	cost.Report(b, float64(ours)/float64(baseline), 3, "x-hooks-off")
}

// BenchmarkVerify checks one commit in a new clone, as a CI job does.
func BenchmarkVerify(b *testing.B) {
	w := repository(b, smallRepository)
	w.Sh("ssh-keygen -q -t ed25519 -N '' -f ../key && trace init --share attribution --sign-key ../key")
	w.Commit("Share")
	fakeclaude.Start(w, "Work.").Write("ai.py", code("ai", 10))
	head := w.Commit("Add a file")
	w.Git("push", "-q")
	early := w.Clone("early")
	early.Must("trace", "sync")

	var envelope map[string]any
	path := strings.Fields(w.Git("ls-tree", "-r", "--name-only", "refs/trace/signed"))[0]
	require.NoError(b, json.Unmarshal([]byte(w.Git("show", "refs/trace/signed:"+path)), &envelope))
	statement, err := base64.StdEncoding.DecodeString(envelope["payload"].(string))
	require.NoError(b, err)
	record := w.Git("notes", "--ref=trace", "show")
	parent := w.Git("rev-parse", "HEAD~")
	var script strings.Builder
	script.WriteString("commit refs/trace/records\ncommitter Dev <dev@example.com> 1 +0000\ndata 0\nfrom refs/trace/records^0\n")
	put := func(dir, name, text string) {
		fmt.Fprintf(&script, "M 644 inline %s/%s/%s\ndata %d\n%s\n", dir, name[:2], name[2:], len(text), text)
	}
	// Stand-ins for the records and envelopes of other pushes.
	for n := range 10_000 {
		name := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, n)))
		envelope["payload"] = []byte(strings.NewReplacer(head, name[:40], parent, name[1:41]).Replace(string(statement)))
		encoded, err := json.Marshal(envelope)
		require.NoError(b, err)
		put("signatures", name, string(encoded))
		put("records", name[:40], strings.ReplaceAll(record, head, name[:40]))
	}
	w.At(w.Remote).Input(script.String()).Git("fast-import", "--quiet")
	late := w.Clone("late")
	late.Must("trace", "sync")
	verify := func(w tools.World) func() time.Duration {
		return func() time.Duration { return measure(w, "trace", "verify", "--key", "../key.pub", "HEAD~..HEAD") }
	}
	cost.Report(b, cost.Ratio(b, 11, verify(late), verify(early)), 2, "x-after-one")
}
