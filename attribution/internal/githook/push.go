package githook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/objects"
)

// Update is one ref of a push.
type Update struct {
	// Rev names the pushed commit, and can be given to git safely.
	Rev string
	// Local and Remote are the ids of the new and the old commit.
	Local, RemoteRef, Remote string
}

// ParseUpdates reads the pre-push hook's input. It drops deletions and our own refs, and puts branches first.
func ParseUpdates(text string) []Update {
	var updates []Update
	for line := range strings.Lines(text) {
		// The local name is as the user typed it, and may hold spaces.
		fields := strings.Fields(line)
		n := len(fields)
		if n < 4 {
			continue
		}
		u := Update{Rev: fields[0], Local: fields[n-3], RemoteRef: fields[n-2], Remote: fields[n-1]}
		ours := strings.HasPrefix(u.RemoteRef, "refs/notes/") || strings.HasPrefix(u.RemoteRef, "refs/trace/")
		if ours || !objects.IsID(u.Local) {
			continue
		}
		isRef := n == 4 && (u.Rev == "HEAD" || strings.HasPrefix(u.Rev, "refs/"))
		if !isRef {
			u.Rev = u.Local
		}
		updates = append(updates, u)
	}
	isTag := func(u Update) int { return strings.Count(u.Rev, "refs/tags/") }
	slices.SortStableFunc(updates, func(a, b Update) int { return cmp.Compare(isTag(a), isTag(b)) })
	return updates
}
