package attribution_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/go-git/go-billy/v5/memfs"
	"github.com/go-git/go-billy/v5/util"
	git "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/gogit"
	"github.com/trace/trace/tracecore/workspace"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// A server blames a repository in memory. Nothing recorded this one, so its lines are unknown.
func ExampleRepository_Blame() {
	repository := must(git.Init(memory.NewStorage(), memfs.New()))
	tree := must(repository.Worktree())
	must(0, util.WriteFile(tree.Filesystem, "app.py", []byte("a = 1\nb = 2\n"), 0o644))
	must(tree.Add("app.py"))
	must(tree.Commit("Start", &git.CommitOptions{Author: &object.Signature{Name: "Dev", When: time.Now()}}))

	blame := must(attribution.New(gogit.History(repository)).Blame(context.Background(), "HEAD", "app.py"))
	for _, r := range blame.Ranges {
		fmt.Println(r.Start, r.End, r.Kind)
	}
	// Output: 1 2 unknown
}

// A tool in a checkout counts the AI and the unknown lines of each commit.
func ExampleRepository_Walk() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	checkout := must(git.PlainInit(dir, false))
	tree := must(checkout.Worktree())
	must(0, util.WriteFile(tree.Filesystem, "app.py", []byte("a = 1\nb = 2\n"), 0o644))
	must(tree.Add("app.py"))
	must(tree.Commit("Start", &git.CommitOptions{Author: &object.Signature{Name: "Dev", When: time.Now()}}))

	repository := attribution.Open(must(workspace.Open(ctx, dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir})))
	defer repository.Close()
	must(0, repository.Walk(ctx, []string{"HEAD"}, func(commit attribution.Commit) error {
		added := map[attribution.Kind]int{}
		for _, file := range commit.Record.Files {
			for _, span := range file.Added {
				added[span.Kind] += span.Len()
			}
		}
		fmt.Println(commit.Subject, commit.Basis, added[attribution.AI], added[attribution.Unknown])
		return nil
	}))
	// Output: Start unrecorded 0 2
}
