package git

import (
	"context"
	"strconv"
	"strings"
)

// MostCommits is how long the history of one of our local refs may grow.
const MostCommits = 16

// DropHistory replaces a history of more than [MostCommits] by one commit with the same
// files. It is for a ref that is never pushed, and leaves it alone if another program moves it meanwhile.
func (r Runner) DropHistory(ctx context.Context, ref string) error {
	listed, err := r.Line(ctx, "rev-list", "--max-count="+strconv.Itoa(MostCommits+1), ref, "--")
	commits := strings.Fields(listed)
	if err != nil || len(commits) <= MostCommits {
		return err
	}
	r = r.With("GIT_AUTHOR_NAME=Trace", "GIT_AUTHOR_EMAIL=trace@localhost", "GIT_COMMITTER_NAME=Trace", "GIT_COMMITTER_EMAIL=trace@localhost")
	fresh, err := r.Line(ctx, "commit-tree", "-m", "Keep the files, and drop their history", commits[0]+"^{tree}")
	if err != nil {
		return err
	}
	if err := r.Run(ctx, nil, nil, "update-ref", ref, fresh, commits[0]); err != nil {
		return err
	}
	_ = r.Run(ctx, nil, nil, "reflog", "expire", "--expire=all", ref) // It fails where the ref has no log.
	return nil
}
