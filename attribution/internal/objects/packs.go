package objects

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/zlib"

	"github.com/trace/trace/tracecore/journal"
)

const (
	// maxUnpacked is the largest object that is read without git, which can stream it.
	maxUnpacked = 16 << 20
	// longestChain is above the most deltas that git stacks.
	longestChain = 5000
)

// packs reads packed objects at a fraction of the cost of asking git for each.
// Whatever it does not find or understand is left to git, as is a pack that came after the first read.
type packs struct {
	dir    string
	listed bool
	list   []*pack

	inflated recent[packPlace, packEntry]
	built    recent[packPlace, unpacked]

	input    bytes.Reader
	inflater io.ReadCloser
	chain    []packEntry
	scratch  [2][]byte
}

type packPlace struct {
	pack   *pack
	offset int
}

// unpacked is a whole object. Its kind is "" if it could not be read.
type unpacked struct {
	kind string
	data []byte
}

// locate returns the place of an object. Its pack is nil if none has it.
func (p *packs) locate(id string) packPlace {
	var room [32]byte
	raw, err := hex.AppendDecode(room[:0], []byte(id))
	if err != nil || (len(raw) != 20 && len(raw) != 32) {
		return packPlace{}
	}
	if !p.listed {
		p.open()
	}
	for n, one := range p.list {
		if offset := one.find(raw); offset != 0 {
			// The next object is most likely in the same pack.
			copy(p.list[1:], p.list[:n])
			p.list[0] = one
			return packPlace{one, offset}
		}
	}
	return packPlace{}
}

func (p *packs) open() {
	p.listed = true
	p.inflated.limit = 24 << 20
	p.built.limit = 2 << 20
	if p.dir == "" {
		return
	}
	entries, _ := os.ReadDir(p.dir) // There may be no pack yet.
	for _, entry := range entries {
		if name, isIndex := strings.CutSuffix(entry.Name(), ".idx"); isIndex {
			path := filepath.Join(p.dir, name)
			p.list = append(p.list, &pack{path: path, index: mapFile(path + ".idx")})
		}
	}
}

// close lets go of the files. The next read lists them anew.
func (p *packs) close() {
	for _, one := range p.list {
		unmap(one.index)
		unmap(one.data)
	}
	*p = packs{dir: p.dir}
}

// object returns an object of at most some size. Its data must not be changed.
func (p *packs) object(id string, limit int64) unpacked { return p.objectIn(nil, id, limit) }

// objectIn is [packs.object] for data that is not needed for long. Unless room is nil, it may be built there.
func (p *packs) objectIn(room *[]byte, id string, limit int64) unpacked {
	place := p.locate(id)
	if place.pack == nil {
		return unpacked{}
	}
	object := p.unpack(room, place, len(id)/2)
	if int64(len(object.data)) > limit {
		return unpacked{}
	}
	return object
}

// unpack applies the deltas that lead to an object.
func (p *packs) unpack(room *[]byte, place packPlace, idSize int) unpacked {
	object, chain := p.findBase(place, idSize)
	for n, e := range slices.Backward(chain) {
		// New memory costs more than a delta does. One step in the middle is enough to shorten the way to the others.
		const longWay = 4
		isMiddle := n == len(chain)/2 && n >= longWay
		isKept := isMiddle || (n == 0 && room == nil)
		into := &p.scratch[n%2]
		if isKept {
			into = new([]byte)
		} else if n == 0 {
			into = room
		}
		data, ok := applyDelta((*into)[:0], object.data, e.data)
		if !ok {
			return unpacked{}
		}
		*into = data
		object.data = data
		if isKept {
			p.built.put(packPlace{place.pack, e.offset}, object, len(data))
		}
	}
	return object
}

// findBase goes down a chain of deltas to an object that is whole or was built lately. The chain holds until the next call.
func (p *packs) findBase(place packPlace, idSize int) (base unpacked, chain []packEntry) {
	p.chain = p.chain[:0]
	for len(p.chain) < longestChain {
		if object, found := p.built.get(place); found {
			return object, p.chain
		}
		e, ok := p.entryAt(place, idSize)
		if !ok {
			break
		}
		if !e.isDelta() {
			return unpacked{e.objectKind(), e.data}, p.chain
		}
		p.chain = append(p.chain, e)
		place.offset = e.base
	}
	return unpacked{}, nil
}

// textIn is [packs.objectIn] for a blob that is text, and not too large.
func (p *packs) textIn(room *[]byte, id string) (data []byte, ok bool) {
	object := p.objectIn(room, id, journal.MaxContent)
	return object.data, object.kind == "blob" && !IsBinary(object.data)
}

// entryAt returns an entry with its data inflated.
func (p *packs) entryAt(place packPlace, idSize int) (packEntry, bool) {
	if e, known := p.inflated.get(place); known {
		return e, true
	}
	e, ok := place.pack.entryAt(place.offset, idSize)
	if !ok || e.size > maxUnpacked {
		return e, false
	}
	deflated := e.data
	e.data = make([]byte, e.size)
	if !p.inflate(e.data, deflated) {
		return e, false
	}
	if e.kind != commitEntry {
		p.inflated.put(place, e, len(e.data))
	}
	return e, true
}

// inflate fills data, and reports whether that was all there is.
func (p *packs) inflate(data, deflated []byte) bool {
	var err error
	p.input.Reset(deflated)
	if p.inflater == nil {
		p.inflater, err = zlib.NewReader(&p.input)
	} else {
		err = p.inflater.(zlib.Resetter).Reset(&p.input, nil)
	}
	if err != nil {
		return false
	}
	if _, err := io.ReadFull(p.inflater, data); err != nil {
		return false
	}
	// Only at the end is the checksum compared.
	var more [1]byte
	n, err := p.inflater.Read(more[:])
	return n == 0 && errors.Is(err, io.EOF)
}
