package redact_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/redact"
)

// spliced joins whole and cut secrets, with their surroundings, in ways that no table would list.
func spliced(random *rand.Rand, cases []planted) string {
	joints := []string{"", " ", "\n", ",", `"`, "'", `\n`, ";", "=", "\x1b[0m", "é", "\r\n"}
	var text strings.Builder
	for range 1 + random.IntN(4) {
		c := cases[random.IntN(len(cases))]
		part := strings.Replace(c.text, "§", c.secret, 1)
		if random.IntN(3) == 0 {
			part = part[:random.IntN(len(part))]
		}
		if random.IntN(5) == 0 {
			part = part[random.IntN(len(part)+1):]
		}
		text.WriteString(part + joints[random.IntN(len(joints))])
	}
	return text.String()
}

func TestASecondPassChangesNothing(t *testing.T) {
	t.Parallel()
	r, random, cases := newRedactor(t), rand.New(rand.NewPCG(3, 4)), plantedSecrets()[:120]
	for i := range 4000 {
		text := spliced(random, cases)
		out, _ := r.String(text)
		again, _ := r.String(out)
		require.NotContains(t, out, "scanner-fault", "%q", text)
		assert.Equal(t, out, again, "%q", text)

		value, _ := r.JSON([]byte(quote(object{"a": text, "password": text, "cookie": text})))
		require.True(t, json.Valid(value), "%q", text)
		valueAgain, _ := r.JSON(value)
		assert.Equal(t, string(value), string(valueAgain), "%q", text)

		if i%10 == 0 {
			out = copyText(t, r, stream(entry(text), entry(spliced(random, cases))), redact.CopyOptions{})
			assert.Equal(t, out, copyText(t, r, out, redact.CopyOptions{}), "%q", text)
		}
	}
}
