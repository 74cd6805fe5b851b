// Command replay measures Trace on real code. It plays a repository's history again in a
// scratch folder, with authors that it makes up, and compares trace blame with them.
//
//	go run ./replay [-commits N] [-seed N] [-rev REV] REPOSITORY
//
// It only reads REPOSITORY. It exits 1 if a line has a wrong owner.
package main

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/trace/trace/e2e/internal/tools"
)

type options struct {
	repository, rev string
	commits         int
	seed            uint64
}

func main() {
	var o options
	flag.StringVar(&o.rev, "rev", "HEAD", "the last commit to play")
	flag.IntVar(&o.commits, "commits", 200, "how many commits to play, along first parents")
	flag.Uint64Var(&o.seed, "seed", 1, "decides who writes what")
	keep := flag.Bool("keep", false, "keep the scratch folder")
	flag.Parse()
	if flag.NArg() != 1 || o.commits < 1 {
		fmt.Fprintln(os.Stderr, "usage: replay [-commits N] [-seed N] [-rev REV] [-keep] REPOSITORY")
		os.Exit(2)
	}
	o.repository = flag.Arg(0)
	folder, err := os.MkdirTemp("", "trace-replay")
	if err == nil {
		err = run(o, folder, os.Stdout)
	}
	tools.Cleanup()
	if *keep {
		fmt.Fprintln(os.Stderr, "kept", folder)
	} else {
		_ = os.RemoveAll(folder)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "replay:", err)
		os.Exit(1)
	}
}

func run(o options, folder string, out io.Writer) (err error) {
	defer func() {
		switch caught := recover().(type) {
		case nil:
		case failure:
			err = caught.error
		default:
			panic(caught)
		}
	}()
	bin, err := tools.Dir()
	check(err)
	repository, err := filepath.Abs(o.repository)
	check(err)
	p := &player{scratch: newScratch(folder, bin), random: rand.New(rand.NewPCG(o.seed, 0)), files: map[string][]line{}}
	p.source = source{p.in(repository)}
	commits := p.source.commits(o.rev, o.commits)
	p.play(commits)
	fmt.Fprintf(out, "%d commits, %d unmerged branches\n", len(commits), p.abandoned)
	recorded := p.score(p.dev, out, "as recorded")
	squashed := p.score(p.squashOnServer(), out, "after squashes")
	if recorded.wrong+squashed.wrong > 0 {
		return fmt.Errorf("%d lines have a wrong owner as recorded, and %d after squashes", recorded.wrong, squashed.wrong)
	}
	return nil
}
