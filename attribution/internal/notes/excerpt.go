package notes

import (
	"bytes"
	"context"
	"encoding/json"
	"hash/crc32"
	"reflect"
	"slices"

	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/attribution/record"
)

// smallNote is the size up to which a note is parsed whole.
const smallNote = 2 << 10

// Excerpt returns a commit's record with little more than one of its files, which spares parsing the others.
// It gives nil unless the catalog has found that very note to be whole, and no other record can add to it.
func (s *Store) Excerpt(ctx context.Context, commit *objects.Commit, path string) *record.Record {
	entry := s.savedCatalog().entry(commit.ID)
	if _, read := s.read[commit.ID]; read || entry == nil || !entry.Divisible {
		return nil
	}
	blob := s.blob(ctx, commit.ID)
	if blob == "" {
		return nil
	}
	data, err := s.objects.Object(ctx, blob, record.MaxSize)
	if err != nil || checksum(data) != entry.Sum {
		return nil
	}
	head, files := divide(data)
	name, _ := json.Marshal(path) // A string always encodes.
	start := slices.Concat([]byte(`{"path":`), name, []byte(","))
	at := slices.IndexFunc(files, func(file []byte) bool { return bytes.HasPrefix(file, start) })
	if at < 0 {
		return nil
	}
	wanted := files[at]
	// What is known of an unknown owner stands with the first file that has the owner.
	remarking := slices.DeleteFunc(files[:at], func(file []byte) bool { return !bytes.Contains(file, []byte(`"blob":""`)) })
	excerpt, err := record.Parse(join(head, append(remarking, wanted)))
	if _, listed := excerpt.File(path); err != nil || !listed || excerpt.Tree != commit.Tree {
		return nil
	}
	return &excerpt
}

// isDivisible reports whether a whole note is fit for [Store.Excerpt].
func isDivisible(note *Note) bool {
	if len(note.Data) <= smallNote || slices.ContainsFunc(note.Record.Files, HasOpenLines) {
		return false
	}
	// JSON can be laid out in other ways than ours.
	head, files := divide(note.Data)
	again, err := record.Parse(join(head, files))
	return err == nil && len(files) == len(again.Files) && reflect.DeepEqual(again.Files, note.Record.Files)
}

// divide splits a note into the text up to its first file, and that of each file. No string can hold these marks, since they have quotes.
func divide(data []byte) (head []byte, files [][]byte) {
	const (
		opening = `"files":[`
		next    = `},{"path":`
	)
	before, rest, found := bytes.Cut(data, []byte(opening))
	if !found {
		return nil, nil
	}
	rest, _, _ = bytes.Cut(rest, []byte(`],"generated":{`))
	rest, _, _ = bytes.Cut(rest, []byte(`],"left_out":[`))
	rest = bytes.TrimSuffix(rest, []byte("]}\n"))
	for end := bytes.Index(rest, []byte(next)); end >= 0; end = bytes.Index(rest, []byte(next)) {
		files = append(files, rest[:end+len("}")])
		rest = rest[end+len("},"):]
	}
	return data[:len(before)+len(opening)], append(files, rest)
}

func join(head []byte, files [][]byte) []byte {
	return slices.Concat(head, bytes.Join(files, []byte(",")), []byte("]}\n"))
}

func checksum(data []byte) uint64 { return uint64(crc32.ChecksumIEEE(data)) }
