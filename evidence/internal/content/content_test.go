package content

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTextInAnyEncodingIsNotBinary(t *testing.T) {
	t.Parallel()
	for data, want := range map[string]string{
		"caf\xe9 key": "café key", "\xff\xfek\x00\xe9\x00": "ké", "\x00k\x00e\x00y": "key", "k\x00\x00\x00y\x00\x00\x00": "ky", "key=\xe9\x00 more": "key=é\x00 more", "GIF89a \xe9": "GIF89a é",
	} {
		text, form := Decode([]byte(data))
		assert.Equal(t, want, text)
		assert.Equal(t, Converted, form)
	}
	noise := make([]byte, 4096)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, data := range []string{string(noise), "\x89PNG\r\n\x1a\n\x00\x00", "%PDF-1.4\xe2"} {
		_, form := Decode([]byte(data))
		assert.Equal(t, Binary, form)
	}
}
