package githook

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/attribution/internal/objects"
)

func FuzzParseUpdates(f *testing.F) {
	id, none := strings.Repeat("a", 40), strings.Repeat("0", 40)
	line := func(fields ...string) string { return strings.Join(fields, " ") + "\n" }
	f.Add(line("refs/tags/v1", id, "refs/tags/v1", none) + line("HEAD", id, "refs/heads/main", id))
	f.Add(line("main@{1 day ago}", id, "refs/heads/old", none) + line("--all", id, "refs/heads/x", none+"\r"))
	f.Add(line("(delete)", none, "refs/heads/gone", id) + line("refs/notes/ai", id, "refs/notes/ai", none) + "cut short")
	branch := Update{"refs/heads/last", id, "refs/heads/last", none}
	f.Fuzz(func(t *testing.T, text string) {
		updates := ParseUpdates(text + "\n" + line(branch.Rev, branch.Local, branch.RemoteRef, branch.Remote))
		at := slices.Index(updates, branch)
		assert.GreaterOrEqual(t, at, 0, "no line costs the next one")
		for i, u := range updates {
			assert.True(t, objects.IsID(u.Local), u.Local)
			assert.True(t, u.Rev == u.Local || u.Rev == "HEAD" || strings.HasPrefix(u.Rev, "refs/"), "git could take %q for an option", u.Rev)
			assert.NotRegexp(t, `^refs/(notes|trace)/`, u.RemoteRef)
			assert.False(t, i < at && strings.HasPrefix(u.Rev, "refs/tags/"), "a tag comes before a branch")
		}
	})
}
