package share

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/trace/trace/tracecore/git"
)

// Each push adds a commit to a ref on the remote. To keep that history short, a
// push now and then folds the latest run of such commits into its own.
//
// The commits before the run stay. Git sends a commit with all files that its
// parent lacks, so a new root would have every clone fetch every record again.

const (
	// foldAt is the length of a run that is due.
	foldAt = 64
	// largestFold bounds the bytes of a run's files, which travel again while a push waits.
	largestFold = 4 << 20
)

// The messages of our commits. Any but the first ends a run.
const (
	plainMessage  = "chore: share Trace records"
	foldedMessage = "chore: share Trace records, folding earlier commits"
	keptMessage   = "chore: share Trace records, keeping earlier commits"
	// refusedMessage is handed on from run to run, so that the whole team asks the server only once.
	refusedMessage = "chore: share Trace records, where folding is refused"
)

// placement is the parent and the message that a push gives its commit.
type placement struct {
	parent, message string
}

// place decides where a draft on top of tip goes. It folds nothing that it cannot read.
func (o Outbox) place(ctx context.Context, tip, draft string) placement {
	// Every clone fetches branches, and would report the forced update.
	isBranch := strings.HasPrefix(refPrefix(o.Workspace.Config), "refs/heads/")
	if tip == "" || isBranch {
		return placement{tip, plainMessage}
	}
	run, before := latestRun(ctx, o.git(), tip)
	switch {
	case len(run) < foldAt:
		return placement{tip, plainMessage}
	case before.message == refusedMessage:
		return placement{tip, refusedMessage}
	case !canFold(ctx, o.git(), append(run, draft)):
		return placement{tip, keptMessage}
	}
	return placement{before.id, foldedMessage}
}

// afterFailedFold places the commit of a push whose fold did not arrive.
func afterFailedFold(tip string, failure error) placement {
	if _, refused := errors.AsType[*RefusedError](failure); refused {
		return placement{tip, refusedMessage}
	}
	return placement{tip, keptMessage}
}

type listedCommit struct {
	id, message string
}

// latestRun returns the plain commits at the end of a history, newest first, and the commit before them.
func latestRun(ctx context.Context, runner git.Runner, tip string) (run []string, before listedCommit) {
	// Earlier releases never fold, so a run can have any length.
	const mostListed = 4 * foldAt
	listed, err := runner.Output(ctx, "rev-list", "--first-parent", "--max-count="+strconv.Itoa(mostListed), "--format=%H %P:%s", tip, "--")
	if err != nil {
		return nil, before
	}
	for line := range strings.Lines(string(listed)) {
		if strings.HasPrefix(line, "commit ") {
			continue
		}
		if before.id != "" {
			run = append(run, before.id)
		}
		head, message, _ := strings.Cut(strings.TrimSpace(line), ":")
		id, parents, _ := strings.Cut(head, " ")
		before = listedCommit{id, message}
		if message != plainMessage || len(strings.Fields(parents)) != 1 {
			break
		}
	}
	return run, before
}

// canFold reports whether some commits are small, and only add files. A file that one
// replaces or deletes would be gone with the history. Newer totals are meant to replace older ones.
func canFold(ctx context.Context, runner git.Runner, commits []string) bool {
	changes, err := withInput(ctx, runner, commits, "diff-tree", "--stdin", "-r", "--no-renames", "--no-commit-id")
	if err != nil {
		return false
	}
	var blobs []string
	for line := range strings.Lines(changes) {
		about, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about) // Both modes, both objects and the status.
		if len(fields) != 5 {
			return false
		}
		renewsTotals := fields[4] == "M" && strings.HasPrefix(path, totalsDir+"/")
		if fields[4] != "A" && !renewsTotals {
			return false
		}
		blobs = append(blobs, fields[3])
	}
	return len(blobs) == 0 || fitsInFold(ctx, runner, blobs)
}

func fitsInFold(ctx context.Context, runner git.Runner, blobs []string) bool {
	sizes, err := withInput(ctx, runner, blobs, "cat-file", "--batch-check=%(objectsize)")
	if err != nil {
		return false
	}
	total := 0
	for line := range strings.Lines(sizes) {
		size, err := strconv.Atoi(strings.TrimSpace(line))
		total += size
		if err != nil || total > largestFold {
			return false
		}
	}
	return true
}
