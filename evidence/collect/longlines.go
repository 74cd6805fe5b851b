package collect

import (
	"bytes"
	"io"
	"strings"

	"github.com/trace/trace/tracecore/files"
)

// parts is some readers, read as one.
type parts []*io.SectionReader

func (p parts) size() (size int64) {
	for _, part := range p {
		size += part.Size()
	}
	return size
}

func (p parts) ReadAt(buffer []byte, offset int64) (read int, err error) {
	for _, part := range p {
		if offset >= part.Size() {
			offset -= part.Size()
			continue
		}
		wanted := min(int64(len(buffer)-read), part.Size()-offset)
		n, err := part.ReadAt(buffer[read:read+int(wanted)], offset)
		read += n
		if int64(n) < wanted {
			return read, err
		}
		offset = 0
	}
	if read < len(buffer) {
		return read, io.EOF
	}
	return read, nil
}

// withoutLongLines returns a file with [files.LongLine] in place of each line that no reader
// would take. Such a line covers a multiple of the limit, so only those places are looked at.
func withoutLongLines(file io.ReaderAt, size int64) *io.SectionReader {
	var kept parts
	var from int64
	for probe := int64(files.MaxLine); probe < size; probe += files.MaxLine {
		if probe < from {
			continue
		}
		start := lineStart(file, probe)
		end := lineEnd(file, probe, size)
		if end-start > files.MaxLine {
			mark := io.NewSectionReader(strings.NewReader(files.LongLine), 0, int64(len(files.LongLine)))
			kept = append(kept, io.NewSectionReader(file, from, start-from), mark)
			from = end
		}
	}
	kept = append(kept, io.NewSectionReader(file, from, size-from))
	return io.NewSectionReader(kept, 0, kept.size())
}

const scanStep = 64 << 10

// lineStart returns where the line that holds an offset begins. The copying reports a failed read.
func lineStart(file io.ReaderAt, offset int64) int64 {
	buffer := make([]byte, scanStep)
	for offset > 0 {
		step := min(offset, scanStep)
		offset -= step
		n, _ := file.ReadAt(buffer[:step], offset)
		if at := bytes.LastIndexByte(buffer[:n], '\n'); at >= 0 {
			return offset + int64(at) + 1
		}
	}
	return 0
}

// lineEnd returns the place of the next line end, or size.
func lineEnd(file io.ReaderAt, offset, size int64) int64 {
	buffer := make([]byte, scanStep)
	for ; offset < size; offset += scanStep {
		n, _ := file.ReadAt(buffer, offset)
		if at := bytes.IndexByte(buffer[:n], '\n'); at >= 0 {
			return min(size, offset+int64(at))
		}
	}
	return size
}
