package sign_test

import (
	"crypto/ed25519"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/evidence/sign"
)

func TestSignersThatCannotBeUsedAreNamed(t *testing.T) {
	t.Parallel()
	_, key, _ := ed25519.GenerateKey(nil)
	public := string(sshPublic(key))
	file := "# team\na@example.com " + public + "b@example.com cert-authority " + public + `c@example.com namespaces="file" ` + public
	want := []string{"line 3: a certificate authority is not supported", `line 4: its namespaces allow neither "git" nor "trace"`}
	assert.Equal(t, want, sign.UnusableSigners([]byte(file)))
}
