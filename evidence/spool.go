package evidence

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/trace/trace/tracecore/files"
)

// spool holds a stream's bulk until its end record says whether it may be stored.
type spool struct {
	file *os.File
	out  *bufio.Writer
	size int64
}

// section is a range of the spool, or of the earlier document.
type section struct {
	start, end int64
	earlier    bool
}

// newSpool makes its file on the disk of dir, since the system's temporary folder may be memory.
func newSpool(dir string) (*spool, error) {
	for _, err := os.Stat(dir); err != nil && dir != filepath.Dir(dir); _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	file, err := os.CreateTemp(dir, files.TempPrefix+"*")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name()) // Where this works, even a kill leaves nothing behind.
	return &spool{file: file, out: bufio.NewWriterSize(file, 256<<10)}, nil
}

func (s *spool) close() {
	_ = s.file.Close()
	_ = os.Remove(s.file.Name())
}

func (s *spool) add(parts ...[]byte) (added section, err error) {
	added.start = s.size
	for _, part := range parts {
		_, err = s.out.Write(part)
		s.size += int64(len(part))
	}
	added.end = s.size
	return added, err
}

func (s section) in(file *os.File) io.Reader {
	return io.NewSectionReader(file, s.start, s.end-s.start)
}

func eachLine(parts []io.Reader, each func([]byte) error) error {
	for lines := files.NewLines(io.MultiReader(parts...)); ; {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = each(line)
		}
		if err != nil {
			return err
		}
	}
}
