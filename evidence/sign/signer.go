// Package sign wraps in-toto statements in DSSE envelopes, and verifies them offline.
//
// [LoadSigner] takes the SSH key that a person uses for git, or a PEM key. To
// verify, parse keys, build a [Verifier] from them, and then check envelopes.
// Signatures have the standard forms that other DSSE tools, such as cosign, read.
package sign

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/asn1"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/in-toto/in-toto-golang/in_toto"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"golang.org/x/crypto/ssh"
	sshagent "golang.org/x/crypto/ssh/agent"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/internal/setdir"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/files"
)

// agentTimeout leaves a person time to approve, where their agent asks.
const agentTimeout = 30 * time.Second

var errEncrypted = errors.New("the key is encrypted: set CHAINLOOP_SIGNING_PASSWORD, or add it to ssh-agent and name its .pub file")

// Signer signs with one key.
type Signer struct {
	public  ssh.PublicKey
	private ssh.AlgorithmSigner // nil when ssh-agent holds the key
	socket  string
}

// LoadSigner reads an OpenSSH or PEM private key, or a public key whose private
// half is in the ssh-agent at SSH_AUTH_SOCK. An encrypted key is opened with
// CHAINLOOP_SIGNING_PASSWORD or else looked for in the agent. It never prompts.
func LoadSigner(file string, env tracecore.Env) (*Signer, error) {
	data, err := files.ReadLimited(file, 1<<20)
	if err != nil {
		return nil, fmt.Errorf("reading the signing key: %w", err)
	}
	signer := &Signer{socket: agentAddress(env)}
	if err := signer.load(plainText(data), env.Get("CHAINLOOP_SIGNING_PASSWORD")); err != nil {
		return nil, fmt.Errorf("signing key %s: %w", file, err)
	}
	return signer, nil
}

func (s *Signer) load(data []byte, password string) error {
	if !bytes.Contains(data, []byte("PRIVATE KEY-----")) {
		keys, err := ParsePublicKeys(data)
		if err != nil {
			return err
		}
		s.public = keys[0].public
		return nil
	}
	key, err := parsePrivate(data, []byte(password))
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
		s.public = locked.PublicKey
		if s.public == nil || s.socket == "" {
			return errEncrypted
		}
		return supported(s.public)
	}
	if err != nil {
		return err
	}
	signer, err := ssh.NewSignerFromKey(key)
	if err != nil {
		return err
	}
	s.public = signer.PublicKey()
	s.private, _ = signer.(ssh.AlgorithmSigner)
	return supported(s.public)
}

// KeyID returns the key's fingerprint, as ssh-keygen -l prints it.
func (s *Signer) KeyID() string { return ssh.FingerprintSHA256(s.public) }

// Sign returns the envelope of an in-toto statement.
func (s *Signer) Sign(ctx context.Context, statement []byte) ([]byte, error) {
	message := dsse.PAE(in_toto.PayloadType, statement)
	signed, err := s.sign(ctx, message)
	if err != nil {
		return nil, err
	}
	signature := signed.Blob
	if strings.HasPrefix(signed.Format, "ecdsa-") {
		var pair struct{ R, S *big.Int }
		if err := ssh.Unmarshal(signed.Blob, &pair); err != nil {
			return nil, err
		}
		signature, err = asn1.Marshal(pair)
		if err != nil {
			return nil, err
		}
	}
	if !signedBy(s.public, message, signature) {
		return nil, fmt.Errorf("ssh-agent gave a %s signature that does not verify: use a newer agent, or a key file", signed.Format)
	}
	envelope, err := json.Marshal(dsse.Envelope{
		PayloadType: in_toto.PayloadType, Payload: base64.StdEncoding.EncodeToString(statement),
		Signatures: []dsse.Signature{{KeyID: s.KeyID(), Sig: base64.StdEncoding.EncodeToString(signature)}},
	})
	return append(envelope, '\n'), err
}

func (s *Signer) sign(ctx context.Context, message []byte) (*ssh.Signature, error) {
	algorithm := s.public.Type()
	flags := sshagent.SignatureFlags(0)
	if algorithm == ssh.KeyAlgoRSA {
		algorithm = ssh.KeyAlgoRSASHA256
		flags = sshagent.SignatureFlagRsaSha256
	}
	if s.private != nil {
		return s.private.SignWithAlgorithm(rand.Reader, message, algorithm)
	}
	if s.socket == "" {
		return nil, errors.New("the signing key is a public key, and SSH_AUTH_SOCK is not set: start ssh-agent, or name the private key")
	}
	ctx, cancel := context.WithTimeout(ctx, agentTimeout)
	defer cancel()
	conn, err := dialAgent(ctx, s.socket)
	if err != nil {
		return nil, fmt.Errorf("cannot reach ssh-agent: %w", err)
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	signed, err := sshagent.NewClient(conn).SignWithFlags(s.public, message, flags)
	if err != nil {
		return nil, fmt.Errorf("ssh-agent did not sign with %s: add the key with ssh-add (%w)", s.KeyID(), err)
	}
	return signed, nil
}

// SignSet writes statement.dsse.json into the set at dir, after checking the set's digests.
func (s *Signer) SignSet(ctx context.Context, dir string) error {
	unlock, err := setdir.Lock(ctx, dir)
	if err != nil {
		return err
	}
	defer unlock()
	set, err := evidence.Open(os.DirFS(dir))
	if err != nil {
		return err
	}
	// ECDSA signatures differ each time, and an unchanged set should keep its bytes.
	if _, err := (&Verifier{keys: []Key{{public: s.public}}}).VerifySet(set, time.Time{}); err == nil {
		return nil
	}
	envelope, err := s.Sign(ctx, set.Statement)
	if err != nil {
		return err
	}
	return files.WriteAtomic(filepath.Join(dir, setdir.Envelope), envelope, files.PrivateFile)
}
