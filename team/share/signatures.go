package share

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/team/internal/authorship"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

const indexFormat = "trace-signature-index 1 "

// index says which envelopes of a records ref name a commit. It only says where
// to look, so a wrong one can hide a signature and never make one.
type index struct {
	// commit is that of the ref.
	commit  string
	entries []indexEntry
}

// indexEntry is an envelope, or a file that is refused.
type indexEntry struct {
	path string
	// subjects has the commits that the envelope names, with spaces between them.
	subjects string
	refusal  string
}

// Signatures returns the envelopes made here or fetched that name a wanted commit,
// unverified, and all files that it refused. With nil, every commit is wanted.
func Signatures(ctx context.Context, w workspace.Workspace, wanted map[string]bool) (envelopes Files, refused []string, err error) {
	refs, err := listRefs(ctx, w.Git(), signedRef, recordsRef, mirrorPrefix+"*/records")
	repo := attribution.Open(w)
	defer repo.Close()
	envelopes = Files{}
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		listed, indexErr := indexOf(ctx, w, repo, ref, refs[ref])
		if indexErr != nil {
			refused = append(refused, fmt.Sprintf("%s: %v", ref, indexErr))
		}
		for _, entry := range listed.entries {
			if entry.refusal == "" && entry.namesAny(wanted) {
				envelope, readErr := repo.Content(ctx, listed.commit, entry.path)
				if readErr == nil {
					envelopes[ref+":"+entry.path] = envelope
					continue
				}
				entry.refusal = readErr.Error()
			}
			if entry.refusal != "" {
				refused = append(refused, fmt.Sprintf("%.200q: %s", entry.path, entry.refusal))
			}
		}
	}
	return envelopes, refused, errors.Join(err, ctx.Err())
}

func (e indexEntry) namesAny(wanted map[string]bool) bool {
	for subject := range strings.FieldsSeq(e.subjects) {
		if wanted[subject] {
			return true
		}
	}
	return wanted == nil
}

// indexOf returns the index of a ref's commit, bringing the cached one up to date.
func indexOf(ctx context.Context, w workspace.Workspace, repo *attribution.Repository, ref, commit string) (index, error) {
	cacheFile := w.Private("signatures", escape(ref))
	known := readIndex(cacheFile)
	if known.commit == commit {
		return known, nil
	}
	unread, err := known.dropChanged(ctx, w, commit)
	if err != nil {
		return index{}, err
	}
	whole := true
	for _, file := range unread {
		dir, _, err := checkPlace(file)
		if err == nil && dir != signaturesDir {
			continue
		}
		var claimed map[string]string
		if err == nil {
			var envelope []byte
			envelope, err = repo.Content(ctx, commit, file.path)
			whole = whole && err == nil
			if err == nil {
				claimed, err = authorship.Claimed(envelope)
			}
		}
		entry := indexEntry{path: file.path, subjects: strings.Join(slices.Sorted(maps.Keys(claimed)), " ")}
		if err != nil {
			entry.refusal = err.Error()
		}
		known.entries = append(known.entries, entry)
	}
	known.commit = commit
	slices.SortFunc(known.entries, func(a, b indexEntry) int { return strings.Compare(a.path, b.path) })
	if whole && w.Config.Enabled() {
		_ = files.WriteAtomic(cacheFile, known.encode(), files.PrivateFile) // It only saves time.
	}
	return known, ctx.Err()
}

// dropChanged keeps the entries that still hold at another commit, and returns that commit's other files.
func (x *index) dropChanged(ctx context.Context, w workspace.Workspace, commit string) ([]treeFile, error) {
	const mostNamed = 200
	var changed []string
	if x.commit != "" {
		out, err := w.Git().Output(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", x.commit, commit)
		if err == nil {
			changed = strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
		}
	}
	if len(changed) == 0 || len(changed) > mostNamed {
		x.entries = nil
		return listFiles(ctx, w.Git(), commit)
	}
	x.entries = slices.DeleteFunc(x.entries, func(e indexEntry) bool { return slices.Contains(changed, e.path) })
	return listFiles(ctx, w.Git(), commit, changed...)
}

func (x index) encode() []byte {
	data := []byte(indexFormat + x.commit + "\n")
	for _, entry := range x.entries {
		data = fmt.Appendf(data, "%q\t%q\t%q\n", entry.path, entry.subjects, entry.refusal)
	}
	return data
}

// readIndex returns an empty index for a file that it cannot use.
func readIndex(path string) index {
	data, _ := os.ReadFile(path)
	head, rest, _ := strings.Cut(string(data), "\n")
	commit, ok := strings.CutPrefix(head, indexFormat)
	if !ok || strings.Trim(commit, "0123456789abcdef") != "" {
		return index{}
	}
	x := index{commit: commit, entries: make([]indexEntry, strings.Count(rest, "\n"))}
	for n := range x.entries {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		entry := &x.entries[n]
		for _, field := range []*string{&entry.path, &entry.subjects, &entry.refusal} {
			var quoted string
			quoted, line, _ = strings.Cut(line, "\t")
			text, err := strconv.Unquote(quoted)
			if err != nil {
				return index{}
			}
			*field = text
		}
	}
	return x
}
