package gogit_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"

	"github.com/go-git/go-billy/v5/memfs"
	"github.com/go-git/go-billy/v5/util"
	git "github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/gogit"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// A server reads a repository that is only in memory. Nothing recorded this one, so its lines are unknown.
func ExampleHistory() {
	repository := must(git.Init(memory.NewStorage(), memfs.New()))
	tree := must(repository.Worktree())
	must(0, util.WriteFile(tree.Filesystem, "app.py", []byte("a = 1\nb = 2\n"), 0o644))
	must(tree.Add("app.py"))
	must(tree.Commit("Start", &git.CommitOptions{Author: &object.Signature{Name: "Dev"}}))

	ctx, history := context.Background(), gogit.History(repository)
	for _, r := range must(attribution.New(history).Blame(ctx, "HEAD", "app.py")).Ranges {
		fmt.Println(r.Start, r.End, r.Kind)
	}
	_, err := history.Resolve(ctx, "no-such-branch")
	fmt.Println(errors.Is(err, fs.ErrNotExist))
	// Output:
	// 1 2 unknown
	// true
}
