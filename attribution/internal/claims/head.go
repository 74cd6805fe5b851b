package claims

import (
	"encoding/json"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/journal"
)

// head is the part of the cache that concerns no single path.
type head struct {
	Version int            `json:"version"`
	Cursor  journal.Cursor `json:"cursor"`
	// Facts counts the facts replayed. Each file notes the last that it holds, so a cut Save is safe.
	Facts int `json:"facts"`
	// Lost counts the damaged facts since the last recorded commit.
	Lost int `json:"lost,omitempty"`
	// Waiting lists the paths with marks, for a person's move of them to another file.
	Waiting []waitingPath `json:"pending,omitempty"`

	// cuts and pastes are the latest blocks that calls removed and added, for a move in two calls.
	// They are most of the file, and a commit needs few of them.
	cuts   blocks[cut]
	pastes blocks[paste]
}

// readHead gives the zero value for a file that is missing, damaged or newer.
func readHead(path string) head {
	data, _ := os.ReadFile(path)
	if !gjson.ValidBytes(data) {
		return head{}
	}
	var h head
	var others []string
	for key, value := range gjson.ParseBytes(data).ForEach {
		switch key.Str {
		case "cut":
			h.cuts.stored = value.Raw
		case "pasted":
			h.pastes.stored = value.Raw
		default:
			others = append(others, key.Raw+":"+value.Raw)
		}
	}
	err := json.Unmarshal([]byte("{"+strings.Join(others, ",")+"}"), &h)
	if err != nil || h.Version > cacheVersion {
		return head{}
	}
	return h
}

func (h *head) write(path string) error {
	data, err := json.Marshal(h)
	if err != nil {
		return err
	}
	data = append(data[:len(data)-1], `,"cut":`...)
	data = h.cuts.appendJSON(data)
	data = append(data, `,"pasted":`...)
	data = h.pastes.appendJSON(data)
	return files.WriteAtomic(path, append(data, "}\n"...), files.PrivateFile)
}

// movable is a [cut] or a [paste].
type movable interface {
	// sizeKey names the stored list whose length is the size.
	sizeKey() string
	size() int
	session() string
}

// blocks is a list that stays in JSON as far as nothing reads it.
type blocks[T movable] struct {
	// stored is the whole list, until it is split into list.
	stored string
	list   []*block[T]
}

// block is in stored until it is decoded into value.
type block[T movable] struct {
	session string
	size    int
	stored  string
	value   *T
}

// all returns the blocks, oldest first.
func (b *blocks[T]) all() []*block[T] {
	if b.stored == "" {
		return b.list
	}
	var kind T
	count := kind.sizeKey() + ".#"
	for _, item := range gjson.Parse(b.stored).ForEach {
		b.list = append(b.list, &block[T]{session: item.Get("session").Str, size: int(item.Get(count).Int()), stored: item.Raw})
	}
	b.stored = ""
	return b.list
}

// add appends a block, and drops the oldest ones past the limits.
func (b *blocks[T]) add(value T) {
	list := append(b.all(), &block[T]{session: value.session(), value: &value})
	b.list = latest(list, maxMoves, maxMoveLines, (*block[T]).length)
}

func (b *blocks[T]) appendJSON(data []byte) []byte {
	if b.stored != "" {
		return append(data, b.stored...)
	}
	data = append(data, '[')
	for n, one := range b.list {
		if n > 0 {
			data = append(data, ',')
		}
		if one.value == nil {
			data = append(data, one.stored...)
			continue
		}
		encoded, _ := json.Marshal(one.value) // It has only texts and numbers.
		data = append(data, encoded...)
	}
	return append(data, ']')
}

func (b *block[T]) length() int {
	if b.value != nil {
		return (*b.value).size()
	}
	return b.size
}

func (b *block[T]) get() *T {
	if b.value == nil {
		b.value = new(T)
		_ = json.Unmarshal([]byte(b.stored), b.value) // What does not fit stays empty, and matches no line.
	}
	return b.value
}

func (cut) sizeKey() string   { return "lines" }
func (c cut) size() int       { return len(c.Lines) }
func (c cut) session() string { return c.Session }

func (paste) sizeKey() string   { return "sums" }
func (p paste) size() int       { return len(p.Sums) }
func (p paste) session() string { return p.Session }
