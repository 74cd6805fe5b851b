package redact_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"hash/fnv"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/redact"
)

const (
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alnum  = upper + "abcdefghijklmnopqrstuvwxyz0123456789"
	hex    = "0123456789abcdef"
	marker = "[CHAINLOOP_TRACE_REDACTED:"
)

// fake returns the same random text for the same seed, so that no secret-shaped literal is in the tree.
func fake(seed, alphabet string, length int) string {
	hash := fnv.New64()
	hash.Write([]byte(seed))
	random := rand.New(rand.NewPCG(hash.Sum64(), 1))
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func githubToken(seed string) string { return "ghp" + "_" + fake(seed, alnum, 36) }
func awsKey() string                 { return "AKI" + "A" + fake("aws", upper+"234567", 16) }
func encode(text string) string      { return base64.StdEncoding.EncodeToString([]byte(text)) }

func uuid(seed string) string {
	h := fake(seed, hex, 32)
	return strings.Join([]string{h[:8], h[8:12], h[12:16], h[16:20], h[20:]}, "-")
}

func keyLines(count int) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fake(strings.Repeat("k", i+1), alnum+"+/", 64)
	}
	return lines
}

func pemMarker(word string) string { return "-----" + word + " RSA PRIVATE" + " KEY-----" }

func quote(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

func newRedactor(t testing.TB) *redact.Redactor {
	t.Helper()
	r, err := redact.New(redact.Options{})
	require.NoError(t, err)
	return r
}

func copyText(t testing.TB, r *redact.Redactor, input string, options redact.CopyOptions) string {
	t.Helper()
	var out bytes.Buffer
	_, err := r.Copy(&out, strings.NewReader(input), options)
	require.NoError(t, err)
	return out.String()
}

const sessionID = "5d0f7c1e-9a3b-4c8d-b2e6-71f4a90c3d58"

const streamHeader = `{"type":"header","format":"trace-session-stream","version":1,"session":"` + sessionID +
	`","structural":{"header":["session","structural"],"entry":["stream"],"material":["id","files.base64"],"git":["head.id"]}}` + "\n"

func entry(value any) string {
	return `{"type":"entry","stream":"main","entry":` + quote(value) + "}\n"
}

func stream(lines ...string) string {
	return streamHeader + strings.Join(lines, "") + `{"type":"end"}` + "\n"
}

type object = map[string]any
