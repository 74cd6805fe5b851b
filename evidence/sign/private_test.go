package sign

import (
	"bytes"
	"crypto"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/youmark/pkcs8"
	"golang.org/x/crypto/ssh"
)

const lockedType = "ENCRYPTED PRIVATE KEY"

func zeroKey() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)) }

// locked returns the key under the password "word". With no salt, only the cipher's IV varies.
func locked(t testing.TB, kdf pkcs8.KDFOpts) []byte {
	der, err := pkcs8.MarshalPrivateKey(zeroKey(), []byte("word"), &pkcs8.Opts{Cipher: pkcs8.AES256CBC, KDFOpts: kdf})
	require.NoError(t, err)
	return der
}

func swap(t testing.TB, der []byte, old, new string) []byte {
	require.Contains(t, string(der), old)
	return bytes.Replace(der, []byte(old), []byte(new), 1)
}

func FuzzParsePrivate(f *testing.F) {
	plain, err := x509.MarshalPKCS8PrivateKey(zeroKey())
	require.NoError(f, err)
	openSSH, err := ssh.MarshalPrivateKey(zeroKey(), "")
	require.NoError(f, err)
	pbkdf2 := locked(f, pkcs8.PBKDF2Opts{IterationCount: 1, HMACHash: crypto.SHA256})
	f.Add("PRIVATE KEY", plain, "")
	f.Add(openSSH.Type, openSSH.Bytes, "unused")
	f.Add(lockedType, pbkdf2, "word")
	f.Add(lockedType, pbkdf2, "")
	f.Add(lockedType, locked(f, pkcs8.ScryptOpts{CostParameter: 2, BlockSize: 1, ParallelizationParameter: 1}), "word")
	f.Add(lockedType, swap(f, pbkdf2, "\x2a\x04\x10", "\x2a\x04\x0f"), "word") // a short IV
	cut := bytes.Clone(pbkdf2)
	cut[len(cut)-65]-- // the length of the ciphertext, which is then no whole number of blocks
	f.Add(lockedType, cut, "word")
	f.Add("ENCRYPTED SIGSTORE PRIVATE KEY", []byte(`{"kdf":{"name":"scrypt","params":{"N":1073741824,"r":8,"p":1}},"cipher":{"name":"nacl/secretbox"}}`), "")
	f.Fuzz(func(t *testing.T, kind string, der []byte, password string) {
		if derivationCost(der) > 1000 || bytes.Contains(der, []byte("bcrypt")) {
			t.Skip("too slow to fuzz")
		}
		text := pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
		key, err := parsePrivate(text, []byte(password))
		if bytes.Equal(der, pbkdf2) && kind == lockedType && password == "word" {
			require.Equal(t, zeroKey(), key)
		}
		again, errAgain := parsePrivate(append([]byte("-----BEGIN EC PARAMETERS-----\n-----END EC PARAMETERS-----\n"), text...), []byte(password))
		require.Equal(t, err == nil, errAgain == nil, "after another block")
		if err == nil {
			assert.NotNil(t, key)
			assert.IsType(t, key, again)
			_, err = parsePrivate(text, nil)
			assert.Equal(t, kind == lockedType, err != nil, "only an encrypted key needs its password")
		}
	})
}

func TestAKeyCannotAskForAnyCost(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		kdf    pkcs8.KDFOpts
		params any
	}{
		{pkcs8.PBKDF2Opts{}, []any{[]byte("salt"), 1 << 30}},
		{pkcs8.PBKDF2Opts{}, []any{[]byte("salt"), 1 << 30, 0, 1}},
		{pkcs8.ScryptOpts{}, []any{[]byte("salt"), 1 << 30, 8, 1}},
		{pkcs8.ScryptOpts{}, []any{[]byte("salt"), 1 << 14, 8, 1 << 20}},
	} {
		pbes2 := asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 5, 13}
		cipher := []any{pkcs8.AES256CBC.OID(), make([]byte, 16)}
		der, err := asn1.Marshal([]any{[]any{pbes2, []any{[]any{c.kdf.OID(), c.params}, cipher}}, make([]byte, 64)})
		require.NoError(t, err)
		require.Greater(t, derivationCost(der), float64(maxDerivationCost))
		_, err = parsePrivate(pem.EncodeToMemory(&pem.Block{Type: lockedType, Bytes: der}), []byte("word"))
		assert.ErrorContains(t, err, "costs too much")
	}
}
