// Package worktree asks git about the changes in a checkout.
// None of its commands writes, so they work while the index is locked.
package worktree

import (
	"bytes"
	"context"
	"strings"

	"github.com/trace/trace/tracecore/git"
)

// Entry is a file or a link that differs from a commit.
type Entry struct {
	Path string
	// Blob is its content in that commit, or "" if it is not there.
	Blob      string
	Untracked bool
}

// Status returns HEAD, which is "" before the first commit, and the files that
// differ from it, tracked ones first. It enters no other checkout.
func Status(ctx context.Context, runner git.Runner) (head string, dirty []Entry, err error) {
	out, err := runner.Output(ctx, "--no-optional-locks", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		"--untracked-files=all", "--no-renames", "--ignore-submodules=all")
	if err != nil {
		return "", nil, err
	}
	head, dirty = parseStatus(string(out))
	return head, dirty, nil
}

func parseStatus(out string) (head string, dirty []Entry) {
	seen := map[string]bool{}
	for record := range strings.SplitSeq(out, "\x00") {
		var entry Entry
		switch kind, rest, _ := strings.Cut(record, " "); kind {
		case "#":
			if id, ok := strings.CutPrefix(rest, "branch.oid "); ok && id != "(initial)" {
				head = id
			}
		case "1":
			if f := strings.SplitN(rest, " ", 8); len(f) == 8 {
				entry = Entry{Path: f[7], Blob: blobOf(f[2], f[5])}
			}
		case "u":
			if f := strings.SplitN(rest, " ", 10); len(f) == 10 {
				entry = Entry{Path: f[9], Blob: blobOf(f[3], f[7])}
			}
		case "?":
			entry = Entry{Path: rest, Untracked: true}
		}
		if entry.Path != "" && !strings.HasSuffix(entry.Path, "/") && !seen[entry.Path] {
			seen[entry.Path] = true
			dirty = append(dirty, entry)
		}
	}
	return head, dirty
}

func blobOf(mode, id string) string {
	if strings.HasPrefix(mode, "100") || mode == "120000" {
		return id
	}
	return ""
}

// Changed returns the files that differ between two commits, with their blobs
// in the first. That may be "", for no commit.
func Changed(ctx context.Context, runner git.Runner, from, to string) ([]Entry, error) {
	if from == "" {
		var err error
		from, err = runner.Line(ctx, "hash-object", "-t", "tree", "--stdin")
		if err != nil {
			return nil, err
		}
	}
	out, err := runner.Output(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=all", from, to)
	return parseDiff(string(out)), err
}

// Touched returns the paths that any of the commits changes. A merge changes those that differ from every parent.
func Touched(ctx context.Context, runner git.Runner, commits []string) (map[string]bool, error) {
	var out bytes.Buffer
	err := runner.Run(ctx, strings.NewReader(strings.Join(commits, "\n")+"\n"), &out,
		"diff-tree", "--stdin", "--root", "--no-commit-id", "-r", "-c", "-z", "--no-renames", "--name-only")
	paths := map[string]bool{}
	for path := range strings.SplitSeq(out.String(), "\x00") {
		paths[path] = true
	}
	return paths, err
}

func parseDiff(out string) (entries []Entry) {
	records := strings.Split(out, "\x00")
	for i := 0; i+1 < len(records); i += 2 {
		if f := strings.Fields(strings.TrimPrefix(records[i], ":")); len(f) == 5 {
			entries = append(entries, Entry{Path: records[i+1], Blob: blobOf(f[0], f[2])})
		}
	}
	return entries
}

// HoldsAny reports whether git has any of the blobs. It never fetches one into a partial clone.
func HoldsAny(ctx context.Context, runner git.Runner, blobs []string) bool {
	var out bytes.Buffer
	err := runner.Run(ctx, strings.NewReader(strings.Join(blobs, "\n")+"\n"), &out,
		"rev-list", "--objects", "--ignore-missing", "--missing=allow-any", "--stdin")
	return err != nil || out.Len() > 0
}

// Indexed calls visit for each file of the index. The slices are valid during the call.
func Indexed(ctx context.Context, runner git.Runner, visit func(blob, path []byte)) error {
	out, err := runner.Output(ctx, "ls-files", "--stage", "-z")
	for record := range bytes.SplitSeq(out, []byte{0}) {
		_, record, _ = bytes.Cut(record, []byte(" "))
		blob, record, _ := bytes.Cut(record, []byte(" "))
		if _, path, ok := bytes.Cut(record, []byte("\t")); ok {
			visit(blob, path)
		}
	}
	return err
}
