package sign_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/trace/trace/evidence/sign"
)

// A developer signs with an SSH key, and a reviewer checks against the team's allowed signers.
func Example() {
	dir := must(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	public, private, _ := ed25519.GenerateKey(nil)
	keyFile := filepath.Join(dir, "id_ed25519")
	must(0, os.WriteFile(keyFile, pem.EncodeToMemory(must(ssh.MarshalPrivateKey(private, ""))), 0o600))
	allowed := append([]byte("dev@example.com "), ssh.MarshalAuthorizedKey(must(ssh.NewPublicKey(public)))...)

	signer := must(sign.LoadSigner(keyFile, nil))
	envelope := must(signer.Sign(context.Background(), []byte(`{"subject":[]}`)))

	verifier := must(sign.NewVerifier(must(sign.ParseAllowedSigners(allowed))...))
	verified := must(verifier.Verify(envelope, time.Now()))
	fmt.Println(verified.Principals, string(verified.Statement))

	_, err := verifier.Verify(bytes.Replace(envelope, []byte(`"payload":"e`), []byte(`"payload":"f`), 1), time.Now())
	fmt.Println(errors.Is(err, sign.ErrBadSignature))
	// Output:
	// [dev@example.com] {"subject":[]}
	// true
}
