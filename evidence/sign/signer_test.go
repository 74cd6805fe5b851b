package sign_test

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/secure-systems-lab/go-securesystemslib/encrypted"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/evidence/sign"
)

func requireSigns(t *testing.T, keyFile string, public []byte, env ...string) {
	t.Helper()
	signer, err := sign.LoadSigner(keyFile, env)
	require.NoError(t, err)
	envelope, err := signer.Sign(t.Context(), []byte("{}"))
	require.NoError(t, err)
	verified, err := must(sign.NewVerifier(must(sign.ParsePublicKeys(public))...)).Verify(envelope, time.Time{})
	require.NoError(t, err)
	assert.Equal(t, signer.KeyID(), verified.KeyID)
}

func TestKeysInCosignsFormat(t *testing.T) {
	t.Parallel()
	key := keys()["p256"]
	for kind, password := range map[string]string{"SIGSTORE": "word", "COSIGN": ""} {
		sealed := must(encrypted.EncryptWithCustomKDFParameters(must(x509.MarshalPKCS8PrivateKey(key)), []byte(password), encrypted.Legacy))
		file := write(t, pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED " + kind + " PRIVATE KEY", Bytes: sealed}))
		requireSigns(t, file, pemPublic(key), "CHAINLOOP_SIGNING_PASSWORD="+password)
		_, err := sign.LoadSigner(file, []string{"CHAINLOOP_SIGNING_PASSWORD=wrong"})
		assert.ErrorContains(t, err, "does not open it")
	}
}

func TestAKeyThatCosignMade(t *testing.T) {
	t.Parallel()
	cosign, err := exec.LookPath(cmp.Or(os.Getenv("TRACE_TEST_COSIGN"), "cosign"))
	if err != nil {
		t.Skip("cosign is not installed")
	}
	dir := t.TempDir()
	generate := exec.Command(cosign, "generate-key-pair")
	generate.Dir, generate.Env = dir, []string{"HOME=" + dir, "COSIGN_PASSWORD=word"}
	require.NoError(t, generate.Run())
	requireSigns(t, filepath.Join(dir, "cosign.key"), must(os.ReadFile(filepath.Join(dir, "cosign.pub"))), "CHAINLOOP_SIGNING_PASSWORD=word")
}

func TestWithOpenSSH(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("ssh-agent"); err != nil {
		t.Skip("OpenSSH is not installed")
	}
	dir := must(os.MkdirTemp("", "agent")) // A socket's path must be short.
	socket := filepath.Join(dir, "s")
	useAgent := "SSH_AUTH_SOCK=" + socket
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Env = []string{"HOME=" + dir, useAgent}
		return cmd
	}
	server := command("ssh-agent", "-D", "-a", socket)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Process.Kill(); _ = server.Wait(); _ = os.RemoveAll(dir) })
	require.Eventually(t, func() bool { return command("ssh-add", "-D").Run() == nil }, time.Minute, 20*time.Millisecond)

	for kind, bits := range map[string]string{"ed25519": "256", "ecdsa": "521", "rsa": "2048"} {
		key := filepath.Join(dir, kind)
		require.NoError(t, command("ssh-keygen", "-q", "-t", kind, "-b", bits, "-N", "", "-f", key).Run())
		public := must(os.ReadFile(key + ".pub"))
		requireSigns(t, key, public)
		_, err := must(sign.LoadSigner(key+".pub", []string{useAgent})).Sign(t.Context(), []byte("{}"))
		require.ErrorContains(t, err, "ssh-add")
		_, err = must(sign.LoadSigner(key+".pub", nil)).Sign(t.Context(), []byte("{}"))
		require.ErrorContains(t, err, "SSH_AUTH_SOCK")

		require.NoError(t, command("ssh-add", key).Run())
		requireSigns(t, key+".pub", public, useAgent)
		require.NoError(t, command("ssh-keygen", "-p", "-a", "1", "-P", "", "-N", "a phrase", "-f", key).Run())
		requireSigns(t, key, public, useAgent)
		requireSigns(t, key, public, "CHAINLOOP_SIGNING_PASSWORD=a phrase")
	}
}
