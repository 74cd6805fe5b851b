package backfill

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxAge is the oldest that a call may be at the commit of a file which is not exactly as the call left it.
const maxAge = 14 * 24 * time.Hour

// commit is one that is no merge.
type commit struct {
	id string
	// time is the committer's, and authored the author's.
	time, authored time.Time
	// mine is set if the user is its author.
	mine  bool
	paths []string
}

// follows reports whether the commit can hold a call's work. Git keeps whole seconds.
func (c *commit) follows(call time.Time) bool { return call.Unix() <= c.time.Unix() }

// revision is a commit's change to one file.
type revision struct {
	*commit
	old, new string
}

// history is the commits since some time, on every branch.
type history struct {
	// commits and the revisions of each path are oldest first.
	commits []*commit
	paths   map[string][]revision
}

func (r *run) readHistory(ctx context.Context, since time.Time) (history, error) {
	h := history{paths: map[string][]revision{}}
	args := []string{
		"log", "--no-merges", "--root", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-show-signature", "--no-notes", "--no-color", "--no-relative",
		"--format=%x01%H%x02%ct%x02%at%x02%an%x02%ae%x02%aN%x02%aE", "--since=@" + strconv.FormatInt(max(since.Unix(), 1), 10) + " +0000",
		"--ignore-missing", "HEAD", "--branches", "--remotes",
	}
	// The ends of a range may lie on no branch.
	tips := slices.DeleteFunc(slices.Clone(r.Revs), func(rev string) bool { return strings.HasPrefix(rev, "^") })
	out, err := r.objects.Git(ctx, slices.Concat(args, tips, []string{"--"})...)
	if err != nil {
		return h, err
	}
	user := r.user(ctx)
	var current *commit
	fields := strings.Split(out, "\x00")
	for n := 0; n < len(fields); n++ {
		field := strings.TrimPrefix(fields[n], "\n")
		if header := strings.Split(field, "\x02"); strings.HasPrefix(field, "\x01") && len(header) > 3 {
			current = &commit{id: header[0][1:], time: unix(header[1]), authored: unix(header[2])}
			current.mine = slices.ContainsFunc(header[3:], func(name string) bool { return user[strings.ToLower(name)] })
			h.commits = append(h.commits, current)
		} else if raw := strings.Fields(field); len(raw) == 5 && current != nil && n+1 < len(fields) {
			n++
			current.paths = append(current.paths, fields[n])
			h.paths[fields[n]] = append(h.paths[fields[n]], revision{current, blobOf(raw[2]), blobOf(raw[3])})
		}
	}
	slices.Reverse(h.commits)
	for _, revisions := range h.paths {
		slices.Reverse(revisions)
		slices.SortStableFunc(revisions, func(a, b revision) int { return a.time.Compare(b.time) })
	}
	return h, nil
}

func unix(text string) time.Time {
	seconds, _ := strconv.ParseInt(text, 10, 64)
	return time.Unix(seconds, 0)
}

func blobOf(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// user returns the names and addresses that the user commits under, in lower case.
func (r *run) user(ctx context.Context) map[string]bool {
	ident, _ := r.objects.Git(ctx, "var", "GIT_AUTHOR_IDENT")
	contact := ident[:strings.LastIndexByte(ident, '>')+1]
	mapped, _ := r.objects.Git(ctx, "check-mailmap", cmp.Or(contact, "<>"))
	configured, _ := r.objects.Git(ctx, "config", "--get-regexp", `^user\.(name|email)$`)
	names := strings.FieldsFunc(contact+"\n"+mapped, func(c rune) bool { return strings.ContainsRune("<>\n", c) })
	for line := range strings.Lines(configured) {
		_, value, _ := strings.Cut(line, " ")
		names = append(names, value)
	}
	user := map[string]bool{}
	for _, name := range names {
		user[strings.ToLower(strings.TrimSpace(name))] = true
	}
	delete(user, "")
	return user
}

// nearest returns the blobs of a path that lie nearest to a time.
func (h history) nearest(path string, at time.Time) []string {
	const most = 12
	revisions := slices.Clone(h.paths[path])
	slices.SortStableFunc(revisions, func(a, b revision) int { return cmp.Compare(a.time.Sub(at).Abs(), b.time.Sub(at).Abs()) })
	var blobs []string
	for _, revision := range revisions {
		// A commit after the call was made from the file that the call met.
		pair := []string{revision.new, revision.old}
		if revision.follows(at) {
			slices.Reverse(pair)
		}
		for _, blob := range pair {
			if blob != "" && len(blobs) < most && !slices.Contains(blobs, blob) {
				blobs = append(blobs, blob)
			}
		}
	}
	return blobs
}
