package share

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

// Remote returns the one remote that this clone shares with: the chosen one, the only one, or origin.
func Remote(ctx context.Context, w workspace.Workspace) (string, error) {
	clone, err := w.Clone()
	if err != nil || clone.ShareRemote != "" {
		return clone.ShareRemote, err
	}
	names, err := w.Git().Line(ctx, "remote")
	if names == "" || strings.Contains(names, "\n") {
		return "origin", err
	}
	return names, err
}

// pushURLs returns where a push to a remote goes. A remote that does not exist has none.
func pushURLs(ctx context.Context, runner git.Runner, remote string) []string {
	urls, err := runner.Line(ctx, "remote", "get-url", "--push", "--all", "--", remote)
	if err != nil {
		return nil
	}
	return strings.Split(urls, "\n")
}

// addresses returns the places to send to. Each must be read where it is
// written, so the remote's name serves only if it fetches from and pushes to one URL.
func addresses(ctx context.Context, runner git.Runner, remote string) []string {
	urls := pushURLs(ctx, runner, remote)
	if fetchURL, _ := runner.Line(ctx, "remote", "get-url", "--", remote); len(urls) == 0 || (len(urls) == 1 && urls[0] == fetchURL) {
		return []string{remote}
	}
	return urls
}

// fetched returns the commit in our copy of one of a remote's refs, or "".
func fetched(ctx context.Context, runner git.Runner, remote, ref string) (string, error) {
	found, err := runner.Line(ctx, "for-each-ref", "--format=%(objecttype) %(objectname)", mirror(remote, ref))
	if commit, ok := strings.CutPrefix(found, "commit "); err != nil || found == "" || (ok && !strings.Contains(commit, "\n")) {
		return commit, err
	}
	if strings.Contains(remote, ":") { // A URL may hold a password.
		remote = "URL"
	}
	return "", fmt.Errorf("%s on the remote is not a commit: remove it with git push %s --delete %[1]s", ref, remote)
}

const defaultPrefix = "refs/trace"

func refPrefix(c config.Config) string { return cmp.Or(c.ShareRefs, defaultPrefix) }

// placed moves the ref in an argument of git to the place that the team has chosen on the remote.
func placed(c config.Config, arg string) string {
	return strings.Replace(arg, defaultPrefix+"/", refPrefix(c)+"/", 1)
}

// push sends one ref and nothing else, whatever the user's push settings add to a push of theirs.
func (o Outbox) push(ctx context.Context, remote, force, refspec string) error {
	runner := o.git()
	args := []string{"-c", "advice.pushUpdateRejected=false"}
	if mirrors, _ := runner.Line(ctx, "config", "--type=bool", "remote."+remote+".mirror"); mirrors == "true" {
		args = append(args, "-c", "remote."+remote+".mirror=false")
	}
	args = append(args, "push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no",
		placed(o.Workspace.Config, force), "--", remote, placed(o.Workspace.Config, refspec))
	return o.noteRefusal(runner.With("LC_ALL=C").Run(ctx, nil, nil, args...))
}

// fetch mirrors the remote's refs that start with each prefix, and touches no other ref.
func fetch(ctx context.Context, runner git.Runner, c config.Config, remote string, prefixes ...string) error {
	args := []string{"fetch", "--quiet", "--no-tags", "--prune", "--no-prune-tags", "--refmap=", "--no-write-fetch-head",
		"--no-recurse-submodules", "--no-auto-gc", "--no-filter", "--", remote}
	for _, prefix := range prefixes {
		// A pattern, unlike a name, may match nothing.
		args = append(args, "+"+placed(c, prefix)+"*:"+mirror(remote, prefix)+"*")
	}
	return runner.Run(ctx, nil, nil, args...)
}
