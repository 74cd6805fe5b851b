package redact

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

const (
	// maxLine leaves room for a 64 MiB entry to grow by its placeholders.
	maxLine   = 128 << 20
	batchSize = 256 << 10
	byteOrder = "\ufeff"
)

// ErrTooLong means that a line is too long to hold in memory. Nothing from that line on is written.
var ErrTooLong = fmt.Errorf("a line is longer than %d MiB: split it", maxLine>>20)

// lineReader reads whole lines, many at a time.
type lineReader struct {
	in *bufio.Reader
	// unread is handed out before anything else.
	unread string
	err    error
}

func newLineReader(r io.Reader) *lineReader {
	return &lineReader{in: bufio.NewReaderSize(r, batchSize)}
}

// next returns the lines that have arrived, and waits only if there is none.
func (l *lineReader) next() (string, error) {
	if batch := l.unread; batch != "" {
		l.unread = ""
		return batch, nil
	}
	var pieces []string
	for size := 0; l.err == nil; {
		_, l.err = l.in.Peek(1)
		if l.err != nil {
			break
		}
		arrived, _ := l.in.Peek(l.in.Buffered())
		end := bytes.LastIndexByte(arrived, '\n') + 1
		if end > 0 {
			arrived = arrived[:end]
		}
		size += len(arrived)
		if size > maxLine+batchSize {
			l.err = ErrTooLong
			break
		}
		pieces = append(pieces, string(arrived))
		_, _ = l.in.Discard(len(arrived)) // they are buffered
		if end > 0 {
			return strings.Join(pieces, ""), nil
		}
	}
	// After any other error the line is cut, and half a secret would not be recognised.
	if len(pieces) > 0 && errors.Is(l.err, io.EOF) {
		return strings.Join(pieces, ""), nil
	}
	return "", l.err
}

// nextWhile joins batches for as long as more holds, and the input lasts.
func (l *lineReader) nextWhile(more func(batch string) bool) (string, error) {
	var joined strings.Builder
	for {
		batch, err := l.next()
		if err != nil && (joined.Len() == 0 || !errors.Is(err, io.EOF)) {
			return "", err
		}
		if joined.Len() > 0 {
			joined.WriteString(batch)
			batch = joined.String()
		}
		if err != nil || !more(batch) {
			return batch, nil
		}
		if joined.Len() == 0 {
			joined.WriteString(batch)
		}
	}
}

// firstLine returns the first line that is not blank, without consuming it.
func (l *lineReader) firstLine() (string, error) {
	content := func(text string) string { return strings.TrimLeft(strings.TrimPrefix(text, byteOrder), " \t\r\n") }
	batch, err := l.nextWhile(func(batch string) bool { return len(batch) < batchSize && content(batch) == "" })
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	if strings.HasPrefix(batch, "\xff\xfe") || strings.HasPrefix(batch, "\xfe\xff") {
		return "", errors.New("the input is UTF-16, in which no secret would be found: convert it to UTF-8")
	}
	l.unread = batch
	line, _, _ := strings.Cut(content(batch), "\n")
	return line, nil
}
