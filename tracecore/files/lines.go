package files

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
)

// MaxLine is the longest line of a transcript or session stream.
const MaxLine = 64 << 20

// An input that turns out to be long is read in larger steps.
const (
	longInput   = 1 << 20
	largeBuffer = 256 << 10
)

// ErrLineTooLong means that one line was skipped. Reading can go on after it.
var ErrLineTooLong = errors.New("line is longer than " + strconv.Itoa(MaxLine>>20) + " MiB")

// LongLine stands in a copy for a line that was past the limit.
const LongLine = "# Trace left out a line that is too long"

// TrimBOM removes any number of leading UTF-8 byte-order marks.
func TrimBOM(data []byte) []byte {
	for bytes.HasPrefix(data, []byte("\xef\xbb\xbf")) {
		data = data[3:]
	}
	return data
}

// Lines reads JSON Lines in bounded memory.
type Lines struct {
	reader *bufio.Reader
	long   []byte
	number int
	start  int64
	end    int64
}

// NewLines returns a reader of the lines of r.
func NewLines(r io.Reader) *Lines {
	// Most files are short or are read only for their first line, and a larger buffer costs more to clear than it saves.
	return &Lines{reader: bufio.NewReaderSize(r, 32<<10)}
}

// Number is the 1-based number of the line that Next last returned or skipped.
func (l *Lines) Number() int { return l.number }

// Span is the place in the input of the line that Next last returned, with its line end.
func (l *Lines) Span() (start, end int64) { return l.start, l.end }

// Next returns the next line that is not blank, without byte-order marks and
// surrounding space. The slice is valid until the next call. It returns
// io.EOF at the end, and [ErrLineTooLong] for a line that it skipped.
func (l *Lines) Next() ([]byte, error) {
	for {
		line, err := l.read()
		line = bytes.TrimSpace(TrimBOM(line))
		if string(line) == LongLine {
			return nil, ErrLineTooLong
		}
		if err != nil || len(line) > 0 {
			return line, err
		}
	}
}

func (l *Lines) read() ([]byte, error) {
	if l.end > longInput && l.reader.Size() < largeBuffer {
		// The old buffer is used up first, and then passed by.
		l.reader = bufio.NewReaderSize(l.reader, largeBuffer)
	}
	l.long = l.long[:0]
	for size := 0; ; {
		part, err := l.reader.ReadSlice('\n')
		size += len(part)
		more := errors.Is(err, bufio.ErrBufferFull)
		if err != nil && !more && (size == 0 || !errors.Is(err, io.EOF)) {
			return nil, err
		}
		if (more || size > len(part)) && size <= MaxLine {
			l.long = append(l.long, part...)
			part = l.long
		}
		if more {
			continue
		}
		l.number++
		l.start = l.end
		l.end += int64(size)
		if size > MaxLine {
			return nil, ErrLineTooLong
		}
		return part, nil
	}
}
