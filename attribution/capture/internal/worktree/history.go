package worktree

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
)

// Resolve returns the commit of each revision, and "" where there is none.
func Resolve(ctx context.Context, runner git.Runner, revs []string) ([]string, error) {
	queries := make([]string, len(revs))
	for i, rev := range revs {
		queries[i] = rev + "^{commit}"
	}
	return Objects(ctx, runner, queries)
}

// Objects returns the id of each object name, and "" where there is none.
func Objects(ctx context.Context, runner git.Runner, names []string) ([]string, error) {
	ids := make([]string, 0, len(names))
	for len(ids) < len(names) {
		var in, out bytes.Buffer
		for _, name := range names[len(ids):] {
			in.WriteString(strings.ReplaceAll(name, "\n", " ") + "\n")
		}
		err := runner.Run(ctx, &in, &out, "cat-file", "--batch-check=%(objectname)")
		for line := range strings.Lines(out.String()) {
			line = strings.TrimSpace(line)
			if strings.Contains(line, " ") {
				line = ""
			}
			ids = append(ids, line)
		}
		if ctx.Err() != nil {
			return make([]string, len(names)), err
		}
		if len(ids) < len(names) {
			ids = append(ids, "") // Git dies on some names, such as @{upstream} where there is none.
		}
	}
	return ids[:len(names)], nil
}

// Journey is how HEAD came from one commit to another.
type Journey struct {
	// Made lists the new commits, oldest first.
	Made []string
	// Own lists those of them that took their changes from the working tree.
	Own []string
	// Brought lists the commits whose content git put into the working tree.
	Brought []string
}

type reflogEntry struct {
	commit  string
	parents []string
	action  string
}

func reflog(ctx context.Context, runner git.Runner) (entries []reflogEntry, err error) {
	out, err := runner.Output(ctx, "log", "--walk-reflogs", "--no-show-signature", "--max-count=1000", "--format=%H %P%x00%gs", "HEAD", "--")
	for line := range strings.Lines(string(out)) {
		ids, action, _ := strings.Cut(strings.TrimSpace(line), "\x00")
		if f := strings.Fields(ids); len(f) > 0 {
			entries = append(entries, reflogEntry{commit: f[0], parents: f[1:], action: action})
		}
	}
	return entries, err
}

// FirstHead returns the commit at which a new checkout began, or "" if it began empty.
func FirstHead(ctx context.Context, runner git.Runner) (string, error) {
	entries, err := reflog(ctx, runner)
	if len(entries) == 0 || strings.HasPrefix(entries[len(entries)-1].action, "commit (initial)") {
		return "", err
	}
	return entries[len(entries)-1].commit, err
}

// Travel reads the reflog back from HEAD, which is at to, until it was at from.
// Without a reflog, all of to counts as brought in.
func Travel(ctx context.Context, runner git.Runner, from, to string) (Journey, error) {
	if from == to || to == "" {
		return Journey{}, nil
	}
	entries, err := reflog(ctx, runner)
	start := slices.IndexFunc(entries, func(e reflogEntry) bool { return e.commit == from })
	if from == "" {
		start = len(entries)
	}
	if start <= 0 {
		return Journey{Brought: []string{to}}, err
	}
	var j Journey
	for n, entry := range slices.Backward(entries[:start]) {
		if entry.is("(continue)") {
			j.resume(entry, entries[n:])
		} else {
			j.follow(entry)
		}
	}
	return j, nil
}

func (e reflogEntry) is(step string) bool {
	verb, _, _ := strings.Cut(e.action, ":")
	return strings.HasSuffix(verb, step)
}

// resume follows a rebase that goes on after a conflict. The commit holds the
// resolution, and what git put into it is in the branch as it was at the start.
func (j *Journey) resume(e reflogEntry, earlier []reflogEntry) {
	j.Made = append(j.Made, e.commit)
	j.Own = append(j.Own, e.commit)
	start := slices.IndexFunc(earlier, func(e reflogEntry) bool { return e.is("(start)") })
	if start < 0 || start+1 == len(earlier) {
		return
	}
	if tip := earlier[start+1].commit; !slices.Contains(j.Made, tip) {
		j.Brought = append(j.Brought, tip)
	}
}

func (j *Journey) follow(e reflogEntry) {
	if slices.Contains(j.Made, e.commit) {
		return
	}
	verb, detail, _ := strings.Cut(e.action, ":")
	merged := len(e.parents) > 1 && (verb == "commit (merge)" || strings.HasPrefix(detail, " Merge made"))
	replayed := slices.ContainsFunc([]string{"(pick)", "(squash)", "(fixup)", "(reword)"}, e.is)
	switch {
	case merged:
		j.Made = append(j.Made, e.commit)
		j.Brought = append(j.Brought, e.parents[1:]...)
		if verb == "commit (merge)" {
			j.Own = append(j.Own, e.commit)
		}
	case verb == "commit", verb == "commit (initial)", verb == "commit (amend)", verb == "commit (cherry-pick)":
		j.Made = append(j.Made, e.commit)
		j.Own = append(j.Own, e.commit)
	case replayed && len(j.Own) > 0:
		j.Made = append(j.Made, e.commit) // It may be the call's own commit again.
	case replayed, verb == "cherry-pick", verb == "revert", verb == "am":
		j.Made = append(j.Made, e.commit)
		j.Brought = append(j.Brought, e.commit)
	default:
		j.Brought = append(j.Brought, e.commit)
	}
}

// Underway names the commits that an unfinished merge, squash, pick or revert is bringing in.
func Underway(checkout git.Checkout) []string {
	revs := []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD^", "REBASE_HEAD"}
	message, _ := files.ReadLimited(filepath.Join(checkout.GitDir, "SQUASH_MSG"), 16<<20)
	if _, rest, ok := bytes.Cut(message, []byte("\ncommit ")); ok {
		id, _, _ := bytes.Cut(rest, []byte("\n"))
		revs = append(revs, string(id))
	}
	return revs
}

// Stashes returns the stashed commits. It starts git only where refs are not kept in files.
func Stashes(ctx context.Context, checkout git.Checkout, runner git.Runner) (ids []string) {
	if _, err := files.ReadLimited(filepath.Join(checkout.CommonDir, "reftable", "tables.list"), 1<<20); err == nil {
		out, _ := runner.Line(ctx, "rev-list", "--walk-reflogs", "--ignore-missing", "refs/stash", "--")
		return strings.Fields(out)
	}
	log, _ := files.ReadLimited(filepath.Join(checkout.CommonDir, "logs", "refs", "stash"), 1<<20)
	for line := range strings.Lines(string(log)) {
		if f := strings.SplitN(line, " ", 3); len(f) == 3 {
			ids = append(ids, f[1])
		}
	}
	return ids
}
