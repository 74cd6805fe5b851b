// Package zstd lets the provider read the old rollouts that Codex has
// compressed. Import it for that effect; without it, such a rollout costs a warning.
//
// It is apart because loading the decoder takes a tenth of a hook's time, and a
// hook sees only rollouts that are in use, which are never compressed.
package zstd

import (
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/trace/trace/provider-codex/internal/unpack"
)

func init() {
	unpack.Zstd = func(r io.Reader) (io.ReadCloser, error) {
		decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
}
