package clone

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
)

// rewriters looks at the working tree, and asks git only where a file gives cause.
type rewriters struct {
	clone  *Clone
	commit *objects.Commit
	// hook is the path of the pre-commit hook, once git has been asked.
	hook string
	// start and loose are found at their first use.
	start       time.Time
	loose       []*looseObject
	listedSince time.Time
}

func (r *rewriters) hookPath(ctx context.Context) string {
	if r.hook == "" {
		r.hook, _ = r.clone.ws.Git().Line(ctx, "rev-parse", "--git-path", "hooks/pre-commit") // If git fails, there is none.
		if !filepath.IsAbs(r.hook) {
			r.hook = filepath.Join(r.clone.ws.Root, cmp.Or(r.hook, ".git/hooks/pre-commit"))
		}
	}
	return r.hook
}

func (r *rewriters) Filtered(ctx context.Context, path string, text lines.Text, indexes []int) []int {
	if len(indexes) == 0 {
		return nil
	}
	working := map[string]bool{}
	for _, key := range workingText(r.clone.ws, path) {
		working[key] = true
	}
	changed := slices.DeleteFunc(slices.Clone(indexes), func(j int) bool { return working[text[j]] })
	if len(changed) == 0 {
		return nil
	}
	// It prints a path, an attribute and a value for each one that is set.
	out, _ := r.clone.ws.Git().Line(ctx, "check-attr", "-z", "--all", "--", path)
	for entry := range slices.Chunk(strings.Split(out, "\x00"), 3) {
		if len(entry) == 3 && entry[2] != "unset" && slices.Contains([]string{"filter", "ident", "working-tree-encoding"}, entry[1]) {
			return changed
		}
	}
	return nil
}
