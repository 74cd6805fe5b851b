package blame

import (
	"context"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// inPlaceFirst returns a record that was worked out for a commit, as a [Tracer] reads it: a line that stays in place
// is kept, even if the record has it move, or leaves out its file. Of those files, only the wanted ones are read.
func inPlaceFirst(ctx context.Context, store *objects.Store, commit *objects.Commit, resolved *Resolved, wanted func(path, old string) bool) *Resolved {
	files := slices.Clone(resolved.Record.Files)
	doubted := exchangingLines(files)
	for _, left := range resolved.Record.LeftOut {
		if len(commit.Parents) == 0 {
			break
		}
		old := store.BlobAt(ctx, commit.Parents[0], left.Path)
		if wanted(left.Path, old) {
			files = append(files, record.File{Path: left.Path, Old: old, Blob: store.BlobAt(ctx, commit.ID, left.Path)})
			doubted[left.Path] = true
		}
	}
	for n, file := range files {
		if doubted[file.Path] && file.Old != "" && file.Blob != "" {
			change := objects.Change{Path: file.Path, Old: file.Old, New: file.Blob}
			files[n] = withInPlace(file, inPlace(ctx, store, change))
		}
	}
	slices.SortFunc(files, func(a, b record.File) int { return strings.Compare(a.Path, b.Path) })
	read := *resolved
	read.Record = &record.Record{Files: files}
	return &read
}

// exchangingLines returns the paths that lines move to or from.
func exchangingLines(files []record.File) map[string]bool {
	paths := map[string]bool{}
	for _, file := range files {
		for _, kept := range file.Kept {
			if kept.Source.Path != file.Path {
				paths[file.Path] = true
				paths[kept.Source.Path] = true
			}
		}
	}
	return paths
}

func inPlace(ctx context.Context, store *objects.Store, change objects.Change) lines.Mapping {
	old, _ := store.LinesAt(ctx, change.Path, change.Old)
	new, _ := store.LinesAt(ctx, change.Path, change.New)
	return lines.InPlace(old, new)
}

// withInPlace returns an entry in which the lines of a mapping are kept, and the others are as they were.
func withInPlace(file record.File, mapping lines.Mapping) record.File {
	result := record.File{Path: file.Path, Old: file.Old, Blob: file.Blob}
	for j, i := range mapping {
		line := j + 1
		source, from, isKept := file.SourceAt(line)
		if i != lines.None {
			result.Kept = keepLine(result.Kept, line, record.Source{Path: file.Path, Blob: file.Old}, i+1)
		} else if isKept {
			result.Kept = keepLine(result.Kept, line, source, from)
		} else if owner, isAdded := file.OwnerAt(line); isAdded {
			result.Added = append(result.Added, record.Span{Start: line, End: line, Owner: owner})
		}
	}
	return result
}

// keepLine adds a line to some ranges, as a part of the last if it continues that.
func keepLine(ranges []record.Kept, line int, source record.Source, from int) []record.Kept {
	if len(ranges) > 0 {
		last := &ranges[len(ranges)-1]
		if last.End+1 == line && last.Source == source && last.From-last.Start == from-line {
			last.End++
			return ranges
		}
	}
	return append(ranges, record.Kept{Start: line, End: line, Source: source, From: from})
}
