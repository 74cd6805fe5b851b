package objects

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"
)

// The types of a pack's entries.
const (
	commitEntry      = 1
	tagEntry         = 4
	offsetDeltaEntry = 6
	idDeltaEntry     = 7
)

const (
	indexHeader = "\xfftOc\x00\x00\x00\x02"
	// indexTables is where the ids start, after the header and the count for each first byte.
	indexTables = len(indexHeader) + 256*4
	packHeader  = 12
)

// pack is a file of objects with its index, as gitformat-pack(5) describes them. Neither is trusted to be whole.
type pack struct {
	// path has no extension.
	path        string
	index, data []byte
}

// find returns where an object starts in the pack, or 0.
func (p *pack) find(id []byte) int {
	if len(p.index) < indexTables || string(p.index[:len(indexHeader)]) != indexHeader {
		return 0
	}
	const checksumAndOffset = 8
	count := p.countBelow(256)
	first := p.countBelow(int(id[0]))
	end := p.countBelow(int(id[0]) + 1)
	tables := p.index[indexTables:]
	if first < 0 || first > end || end > count || count > len(tables)/(len(id)+checksumAndOffset) {
		return 0
	}
	n, found := sort.Find(end-first, func(n int) int { return bytes.Compare(id, tables[(first+n)*len(id):][:len(id)]) })
	if !found {
		return 0
	}
	const isLarge = 1 << 31
	offsets := tables[count*(len(id)+4):]
	offset := binary.BigEndian.Uint32(offsets[4*(first+n):])
	if offset < isLarge {
		return int(offset)
	}
	large := offsets[4*count:]
	place := int(offset - isLarge)
	if place >= len(large)/8 {
		return 0
	}
	return int(binary.BigEndian.Uint64(large[8*place:]))
}

// countBelow returns how many ids start with a lower byte.
func (p *pack) countBelow(first int) int {
	if first == 0 {
		return 0
	}
	return int(binary.BigEndian.Uint32(p.index[len(indexHeader)+4*(first-1):]))
}

// packEntry is an object, or a delta that makes one of another.
type packEntry struct {
	offset int
	kind   byte
	// size is that of the data once it is inflated.
	size uint64
	data []byte
	// base is the offset of what a delta starts from.
	base int
}

func (e packEntry) isDelta() bool { return e.kind > tagEntry }

func (e packEntry) objectKind() string {
	return [...]string{"", "commit", "tree", "blob", "tag"}[e.kind]
}

// entryAt reads the header of an entry. Its data is still deflated, and runs to the end of the pack.
func (p *pack) entryAt(offset, idSize int) (packEntry, bool) {
	if p.data == nil {
		p.data = mapFile(p.path + ".pack")
	}
	// A pack ends in a checksum, which is longer than any number in a header.
	if offset < packHeader || offset >= len(p.data)-idSize {
		return packEntry{}, false
	}
	first := p.data[offset]
	e := packEntry{offset: offset, kind: first >> 4 & 7, size: uint64(first & 15), data: p.data[offset+1:]}
	if first >= 0x80 {
		more, length := binary.Uvarint(e.data)
		if length <= 0 {
			return e, false
		}
		e.size |= more << 4
		e.data = e.data[length:]
	}
	switch {
	case e.kind == offsetDeltaEntry:
		distance, length := baseDistance(e.data)
		e.base = offset - distance
		e.data = e.data[length:]
	case e.kind == idDeltaEntry && len(e.data) > idSize:
		e.base = p.find(e.data[:idSize])
		e.data = e.data[idSize:]
	}
	return e, e.kind != 0 && e.base != offset
}

// baseDistance reads how far before a delta its base stands, or gives zeros.
func baseDistance(data []byte) (distance, length int) {
	const longest = 8
	for n, c := range data[:min(len(data), longest)] {
		distance = distance<<7 | int(c&0x7f)
		if c < 0x80 {
			return distance, n + 1
		}
		distance++
	}
	return 0, 0
}

// applyDelta returns the object that a delta makes of its base, in room if it fits. It refuses one that is damaged or too large.
func applyDelta(room, base, delta []byte) ([]byte, bool) {
	baseSize, length := binary.Uvarint(delta)
	if length <= 0 || baseSize != uint64(len(base)) {
		return nil, false
	}
	delta = delta[length:]
	size, length := binary.Uvarint(delta)
	if length <= 0 || size > maxUnpacked {
		return nil, false
	}
	delta = delta[length:]
	object := slices.Grow(room, int(size))
	for len(delta) > 0 {
		var part []byte
		part, delta = nextPart(base, delta)
		if len(part) == 0 || uint64(len(part)) > size {
			return nil, false
		}
		size -= uint64(len(part))
		object = append(object, part...)
	}
	return object, size == 0
}

// nextPart follows one instruction of a delta, which gives new bytes or some of the base's. A damaged one gives none.
func nextPart(base, delta []byte) (part, rest []byte) {
	instruction := int(delta[0])
	rest = delta[1:]
	if instruction < 0x80 {
		if instruction > len(rest) {
			return nil, nil
		}
		return rest[:instruction], rest[instruction:]
	}
	// Each bit says that a byte follows: four for the start, and three for the length.
	var numbers uint64
	for bit := range 7 {
		if instruction>>bit&1 == 0 {
			continue
		}
		if len(rest) == 0 {
			return nil, nil
		}
		numbers |= uint64(rest[0]) << (8 * bit)
		rest = rest[1:]
	}
	start := numbers & 0xffffffff
	length := numbers >> 32
	if length == 0 {
		length = 0x10000
	}
	if start+length > uint64(len(base)) {
		return nil, nil
	}
	return base[start : start+length], rest
}
