package publish

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPipeReportsTheStageThatFailed(t *testing.T) {
	t.Parallel()
	cause := errors.New("the cause")
	source := func(_ io.Reader, out io.Writer) error {
		_, err := io.WriteString(out, strings.Repeat("x", 1<<20))
		return err
	}
	pass := func(in io.Reader, out io.Writer) error {
		_, err := io.Copy(out, in)
		return err
	}
	sink := func(in io.Reader, _ io.Writer) error { return pass(in, io.Discard) }
	broken := func(io.Reader, io.Writer) error { return cause }

	assert.NoError(t, pipe([]stage{source, pass, sink}))
	for _, stages := range [][]stage{{broken, pass, sink}, {source, broken, sink}, {source, pass, broken}} {
		assert.Equal(t, cause, pipe(stages))
	}
}
