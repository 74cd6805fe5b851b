package sign

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/in-toto/in-toto-golang/in_toto"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"golang.org/x/crypto/ssh"

	"github.com/trace/trace/evidence"
)

// Why a check fails.
var (
	ErrUnsigned     = errors.New("not signed")
	ErrUnknownKey   = errors.New("not signed by a trusted key")
	ErrBadSignature = errors.New("changed after it was signed")
	ErrKeyNotValid  = errors.New("signed by a key outside its period of validity")
)

const (
	maxEnvelope   = 32 << 20
	maxSignatures = 16
)

// Verifier checks envelopes against a fixed list of keys. It is safe for concurrent use.
type Verifier struct {
	keys []Key
}

// Verified is a statement and who vouched for it.
type Verified struct {
	Statement  []byte
	KeyID      string
	Principals []string
}

// NewVerifier trusts the keys, which come from [ParsePublicKeys] or [ParseAllowedSigners].
func NewVerifier(keys ...Key) (*Verifier, error) {
	if len(keys) == 0 || slices.ContainsFunc(keys, func(key Key) bool { return key.public == nil }) {
		return nil, errors.New("no usable public key to verify with")
	}
	return &Verifier{keys: slices.Clone(keys)}, nil
}

// Verify returns the statement in an envelope, if a key that is valid at the given time signed it.
func (v *Verifier) Verify(envelope []byte, at time.Time) (Verified, error) {
	var parsed dsse.Envelope
	if len(envelope) > maxEnvelope || json.Unmarshal(envelope, &parsed) != nil || len(parsed.Signatures) > maxSignatures {
		return Verified{}, errors.New("the envelope is malformed or too large")
	}
	statement, err := parsed.DecodeB64Payload()
	if err != nil || parsed.PayloadType != in_toto.PayloadType {
		return Verified{}, errors.New("the envelope holds no in-toto statement")
	}
	message := dsse.PAE(parsed.PayloadType, statement)
	failure := ErrUnsigned
	for _, signature := range parsed.Signatures {
		if errors.Is(failure, ErrUnsigned) {
			failure = fmt.Errorf("%w: its key is %.60q", ErrUnknownKey, signature.KeyID)
		}
		raw, err := base64.StdEncoding.DecodeString(signature.Sig)
		if err != nil {
			raw, _ = base64.URLEncoding.DecodeString(signature.Sig)
		}
		// The key id is not signed, so it only helps to word a failure.
		for _, key := range v.keys {
			switch good := signedBy(key.public, message, raw); {
			case good && key.ValidAt(at):
				return Verified{Statement: statement, KeyID: key.ID(), Principals: key.Principals}, nil
			case good:
				failure = fmt.Errorf("%w: %s", ErrKeyNotValid, key.ID())
			case key.ID() == signature.KeyID:
				failure = ErrBadSignature
			}
		}
	}
	return Verified{}, failure
}

// VerifySet checks that a set's envelope is good and holds that set's statement.
func (v *Verifier) VerifySet(set *evidence.Set, at time.Time) (Verified, error) {
	if set.Envelope == nil {
		return Verified{}, ErrUnsigned
	}
	verified, err := v.Verify(set.Envelope, at)
	if err == nil && !bytes.Equal(verified.Statement, set.Statement) {
		return Verified{}, ErrBadSignature
	}
	return verified, err
}

// ValidAt reports whether the key may sign at a time.
func (k Key) ValidAt(at time.Time) bool {
	return (k.ValidAfter.IsZero() || !at.Before(k.ValidAfter)) && (k.ValidBefore.IsZero() || !at.After(k.ValidBefore))
}

func cryptoKey(key ssh.PublicKey) crypto.PublicKey {
	if plain, ok := key.(ssh.CryptoPublicKey); ok {
		return plain.CryptoPublicKey()
	}
	return nil
}

func signedBy(key ssh.PublicKey, message, signature []byte) bool {
	switch public := cryptoKey(key).(type) {
	case ed25519.PublicKey:
		return ed25519.Verify(public, message, signature)
	case *rsa.PublicKey:
		sum := sha256.Sum256(message)
		return rsa.VerifyPKCS1v15(public, crypto.SHA256, sum[:], signature) == nil
	case *ecdsa.PublicKey:
		hash := sha256.New()
		switch public.Params().BitSize {
		case 384:
			hash = sha512.New384()
		case 521:
			hash = sha512.New()
		}
		hash.Write(message)
		return ecdsa.VerifyASN1(public, hash.Sum(nil), signature)
	}
	return false
}
