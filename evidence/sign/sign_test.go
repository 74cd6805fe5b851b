package sign_test

import (
	"bytes"
	"cmp"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/youmark/pkcs8"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/internal/settest"
	"github.com/trace/trace/evidence/sign"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func keys() map[string]any {
	_, edwards, _ := ed25519.GenerateKey(nil)
	return map[string]any{"ed25519": edwards, "p256": must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)),
		"p384": must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)), "rsa": must(rsa.GenerateKey(rand.Reader, 2048))}
}

func write(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}

func sshPublic(key any) []byte {
	return ssh.MarshalAuthorizedKey(must(ssh.NewSignerFromKey(key)).PublicKey())
}

func openSSH(key any) []byte { return pem.EncodeToMemory(must(ssh.MarshalPrivateKey(key, ""))) }

func pemPublic(key any) []byte {
	public := must(ssh.NewSignerFromKey(key)).PublicKey().(ssh.CryptoPublicKey).CryptoPublicKey()
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(public))})
}

func startAgent(t *testing.T, key any) string {
	dir := must(os.MkdirTemp("", "agent")) // A socket's path must be short.
	listener, ring := must(net.Listen("unix", filepath.Join(dir, "s"))), agent.NewKeyring()
	t.Cleanup(func() { _ = listener.Close(); _ = os.RemoveAll(dir) })
	require.NoError(t, ring.Add(agent.AddedKey{PrivateKey: key}))
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = agent.ServeAgent(ring, conn)
		}
	}()
	return listener.Addr().String()
}

func TestEveryFormOfKey(t *testing.T) {
	t.Parallel()
	stranger := must(sign.NewVerifier(must(sign.ParsePublicKeys(sshPublic(keys()["p256"])))...))
	for name, key := range keys() {
		env := []string{"SSH_AUTH_SOCK=" + startAgent(t, key), "CHAINLOOP_SIGNING_PASSWORD=word"}
		locked := pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED PRIVATE KEY", Bytes: must(pkcs8.MarshalPrivateKey(key, []byte("word"), nil))})
		_, err := sign.LoadSigner(write(t, locked), nil)
		assert.ErrorContains(t, err, "CHAINLOOP_SIGNING_PASSWORD")
		for _, file := range [][]byte{openSSH(key), sshPublic(key), locked} {
			envelope := must(must(sign.LoadSigner(write(t, file), env)).Sign(t.Context(), []byte("aaa")))
			for _, public := range [][]byte{sshPublic(key), pemPublic(key)} {
				verifier := must(sign.NewVerifier(must(sign.ParsePublicKeys(public))...))
				assert.Equal(t, "aaa", string(must(verifier.Verify(envelope, time.Time{})).Statement), name)
				_, err = verifier.Verify(bytes.Replace(envelope, []byte(`"YWFh"`), []byte(`"YWFi"`), 1), time.Time{})
				assert.ErrorIs(t, err, sign.ErrBadSignature)
			}
			_, err = stranger.Verify(envelope, time.Time{})
			assert.ErrorIs(t, err, sign.ErrUnknownKey)
		}
	}
}

func TestAllowedSigners(t *testing.T) {
	t.Parallel()
	_, key, _ := ed25519.GenerateKey(nil)
	locked := write(t, pem.EncodeToMemory(must(ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte("word")))))
	envelope := must(must(sign.LoadSigner(locked, []string{"SSH_AUTH_SOCK=" + startAgent(t, key)})).Sign(t.Context(), []byte("{}")))
	for options, want := range map[string]bool{
		``: true, `namespaces="git"`: true, `namespaces="file"`: false, `namespaces="*,!trace"`: false, `cert-authority`: false,
		`valid-after="20260101",valid-before="202701010000Z"`: true, `valid-before="20260101"`: false, `valid-after="20270101"`: false,
	} {
		verifier, err := sign.NewVerifier(must(sign.ParseAllowedSigners([]byte("\uFEFF# team\r\na@example.com,b " + options + " " + string(sshPublic(key)))))...)
		var verified sign.Verified
		if err == nil {
			verified, err = verifier.Verify(envelope, time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC))
		}
		if assert.Equal(t, want, err == nil, options); want {
			assert.Equal(t, []string{"a@example.com", "b"}, verified.Principals)
		}
	}
	_, err := sign.ParseAllowedSigners([]byte("\nsomeone nonsense"))
	assert.ErrorContains(t, err, "line 2")
}

func TestCosignVerifiesASet(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"p256", "rsa", "ed25519"} {
		dir, key := t.TempDir(), keys()[name]
		require.NoError(t, evidence.Assemble(t.Context(), settest.Stream(t, "s", "x", true), dir, evidence.Options{}))
		require.NoError(t, must(sign.LoadSigner(write(t, openSSH(key)), nil)).SignSet(t.Context(), dir))
		set := must(evidence.Open(os.DirFS(dir)))
		verifier := must(sign.NewVerifier(must(sign.ParsePublicKeys(pemPublic(key)))...))
		must(verifier.VerifySet(set, time.Time{}))
		set.Statement[0] = ' '
		_, err := verifier.VerifySet(set, time.Time{})
		require.ErrorIs(t, err, sign.ErrBadSignature)

		cosign, err := exec.LookPath(cmp.Or(os.Getenv("TRACE_TEST_COSIGN"), "cosign"))
		if err != nil {
			t.Skip("cosign is not installed")
		}
		document := write(t, must(set.ReadMaterial(set.Materials[3].Digest)))
		verify := func(envelope []byte) ([]byte, error) {
			cmd := exec.CommandContext(t.Context(), cosign, "verify-blob-attestation", "--insecure-ignore-tlog", "--new-bundle-format=false",
				"--key", write(t, pemPublic(key)), "--type", "chainloop.dev/attestation/v0.2", "--signature", write(t, envelope), document)
			cmd.Env = []string{"HOME=" + t.TempDir()}
			return cmd.CombinedOutput()
		}
		out, err := verify(set.Envelope)
		require.NoError(t, err, "%s: %s", name, out)
		// This turns the statement's first line end into a space, so it is still valid JSON.
		changed := bytes.Replace(set.Envelope, []byte(`"payload":"ewog`), []byte(`"payload":"eyAg`), 1)
		_, err = verify(changed)
		assert.Error(t, err)
	}
}

func FuzzKeysAndEnvelopes(f *testing.F) {
	public := sshPublic(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	f.Add(append([]byte(`"a b" valid-after="20260101" `), public...))
	f.Add([]byte(`{"payloadType":"application/vnd.in-toto+json","payload":"e30=","signatures":[{"sig":"AA=="}]}`))
	verifier := must(sign.NewVerifier(must(sign.ParsePublicKeys(public))...))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = sign.ParseAllowedSigners(data)
		_, _ = sign.ParsePublicKeys(data)
		_, err := verifier.Verify(data, time.Time{})
		assert.Error(t, err)
	})
}
