// Package spool keeps texts with their spans in a private file between two passes.
package spool

import (
	"bufio"
	"crypto/rand"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/trace/trace/redact/internal/span"
)

const (
	bufferSize = 64 << 10
	// deleteOnClose is Windows' FILE_FLAG_DELETE_ON_CLOSE, which also holds when the process is killed.
	deleteOnClose = 0x04000000
)

// Spool is written, then read once.
type Spool struct {
	file   *os.File
	reader *bufio.Reader
}

// New creates a spool in dir. The file loses its name before anything is written, so a kill leaves nothing.
func New(dir string) (*Spool, error) {
	if dir == "" {
		dir = os.TempDir()
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, "trace-redact-"+rand.Text())
	flags := os.O_RDWR | os.O_CREATE | os.O_EXCL
	if runtime.GOOS == "windows" {
		flags |= deleteOnClose
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	if runtime.GOOS != "windows" {
		if err := os.Remove(path); err != nil {
			file.Close()
			return nil, err
		}
	}
	return &Spool{file: file}, nil
}

// Write adds a text and its spans.
func (s *Spool) Write(text string, spans []span.Span) error {
	head := span.Encode(make([]byte, 8), spans)
	binary.LittleEndian.PutUint32(head, uint32(len(head)-8))
	binary.LittleEndian.PutUint32(head[4:], uint32(len(text)))
	if _, err := s.file.Write(head); err != nil {
		return err
	}
	_, err := s.file.WriteString(text)
	return err
}

// Read returns the next text from the start, and io.EOF after the last.
func (s *Spool) Read() (string, []span.Span, error) {
	if s.reader == nil {
		if _, err := s.file.Seek(0, io.SeekStart); err != nil {
			return "", nil, err
		}
		s.reader = bufio.NewReaderSize(s.file, bufferSize)
	}
	var head [8]byte
	if _, err := io.ReadFull(s.reader, head[:]); err != nil {
		return "", nil, err
	}
	spansSize := int(binary.LittleEndian.Uint32(head[:]))
	textSize := int(binary.LittleEndian.Uint32(head[4:]))
	var body strings.Builder
	body.Grow(spansSize + textSize)
	for body.Len() < spansSize+textSize {
		piece, err := s.reader.Peek(min(bufferSize, spansSize+textSize-body.Len()))
		if err == io.EOF {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return "", nil, err
		}
		body.Write(piece)
		_, _ = s.reader.Discard(len(piece)) // they are buffered
	}
	spans, err := span.Decode(body.String()[:spansSize], textSize)
	return body.String()[spansSize:], spans, err
}

// Close frees the file.
func (s *Spool) Close() error { return s.file.Close() }
