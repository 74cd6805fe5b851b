package content

import (
	"math/rand/v2"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
)

func TestTextInAnyEncodingIsNotBinary(t *testing.T) {
	t.Parallel()
	for data, want := range map[string]string{
		"caf\xe9 key": "café key", "\xff\xfek\x00\xe9\x00": "ké", "\x00k\x00e\x00y": "key", "k\x00\x00\x00y\x00\x00\x00": "ky", "key=\xe9\x00 more": "key=é\x00 more", "GIF89a \xe9": "GIF89a é",
	} {
		text, form := Decode([]byte(data))
		assert.Equal(t, want, text)
		assert.Contains(t, []Form{Converted, Wide}, form)
	}
	noise := make([]byte, 4096)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, data := range []string{string(noise), "\x89PNG\r\n\x1a\n\x00\x00", "%PDF-1.4\xe2"} {
		_, form := Decode([]byte(data))
		assert.Equal(t, Binary, form)
	}
}

func TestReadable(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "first line\nsecond\nlast run\n", Readable([]byte("\x00short\xffirst\x01first line\nsecond\xe9last run"), Binary))
	assert.Equal(t, "wide text\n", Readable([]byte("\xffw\x00i\x00d\x00e\x00 \x00t\x00e\x00x\x00t\x00"), Binary))
}

// FuzzDecode checks that what counts as text can travel in JSON, and that a word in any file reaches redaction.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"", "caf\xe9", "\xff\xfek\x00", "\x00\x00\xfe\xff\x00\x11\x00\x00", "\xff\xfe\x00\xd8", "%PDF-\xe2", "\x1f\x8b\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		const word = "a-planted-word"
		data = append(data[:len(data):len(data)], word...)
		text, form := Decode(data)
		text += Readable(data, form)
		assert.True(t, utf8.ValidString(text))
		assert.Contains(t, text, word)
	})
}
