// Package cache remembers where the secrets of a line are, by the line's digest. It holds no text of any line.
//
// A file is the magic line, the key, then for each line its digest, the length
// of its encoded spans and those spans, and last the SHA-256 of all that.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/trace/trace/redact/internal/span"
)

const (
	magic = "trace-redact-cache 1\n"
	// maxSize bounds the file, and so the memory. Lines past it are scanned each time.
	maxSize    = 8 << 20
	digestSize = 16
	headSize   = digestSize + 4
)

// Key identifies all that the spans depend on besides the line.
type Key [sha256.Size]byte

// Digest identifies a line.
type Digest [digestSize]byte

// DigestOf returns a line's digest.
func DigestOf(line string) Digest {
	// Copying through a small buffer keeps a huge line from being allocated twice.
	var buffer [4096]byte
	hash := sha256.New()
	for line != "" {
		n := copy(buffer[:], line)
		hash.Write(buffer[:n])
		line = line[n:]
	}
	return Digest(hash.Sum(buffer[:0]))
}

// Cache is the last run's lines and this run's. Get may run concurrently with anything; Put may not with itself.
type Cache struct {
	old     string
	offsets map[Digest]uint32
	next    []byte
}

// Open reads a cache. One that is missing, damaged or made for another key is empty.
func Open(path string, key Key) *Cache {
	var data []byte
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= 2*maxSize {
		data, _ = os.ReadFile(path)
	}
	return Parse(data, key)
}

// Parse is Open for the content of a file.
func Parse(data []byte, key Key) *Cache {
	c := &Cache{next: append([]byte(magic), key[:]...)}
	end := len(data) - sha256.Size
	if end < len(c.next) || !bytes.HasPrefix(data, c.next) || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]) {
		return c
	}
	offsets := map[Digest]uint32{}
	for at := len(c.next); at < end; {
		if end-at < headSize || uint64(end-at-headSize) < uint64(binary.LittleEndian.Uint32(data[at+digestSize:])) {
			return c
		}
		offsets[Digest(data[at:])] = uint32(at)
		at += headSize + int(binary.LittleEndian.Uint32(data[at+digestSize:]))
	}
	c.old = string(data[:end])
	c.offsets = offsets
	return c
}

// Get returns the spans that the last run found in a line of the given size.
func (c *Cache) Get(line Digest, size int) ([]span.Span, bool) {
	at, ok := c.offsets[line]
	if !ok {
		return nil, false
	}
	length := binary.LittleEndian.Uint32([]byte(c.old[at+digestSize : at+headSize]))
	spans, err := span.Decode(c.old[at+headSize:at+headSize+length], size)
	return spans, err == nil
}

// Put keeps a line's spans for the next run.
func (c *Cache) Put(line Digest, spans []span.Span) {
	if encoded := span.Encode(nil, spans); len(c.next)+headSize+len(encoded) <= maxSize {
		c.next = binary.LittleEndian.AppendUint32(append(c.next, line[:]...), uint32(len(encoded)))
		c.next = append(c.next, encoded...)
	}
}

// Save replaces the file, atomically, with the lines of this run.
func (c *Cache) Save(path string) error {
	if c.old == string(c.next) {
		return nil
	}
	// The path may be a slip of the hand, such as the input.
	if !replaceable(path) {
		return errors.New("the file is not a cache")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".redact-cache-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	sum := sha256.Sum256(c.next)
	_, err = f.Write(append(c.next, sum[:]...))
	if err = errors.Join(err, f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// replaceable refuses special files and JSON, which no damage turns a cache into.
func replaceable(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return err != nil
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, 2))
	return string(head) != `{"`
}
