package sign

import (
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/secure-systems-lab/go-securesystemslib/encrypted"
	"github.com/youmark/pkcs8"
	"golang.org/x/crypto/ssh"
)

// maxDerivationCost allows some seconds of PBKDF2, or scrypt with about 1 GiB.
const maxDerivationCost = 10_000_000

func parsePrivate(data, password []byte) (key any, err error) {
	block, rest := pem.Decode(data)
	for block != nil && !strings.HasSuffix(block.Type, "PRIVATE KEY") { // OpenSSL may put EC PARAMETERS first.
		block, rest = pem.Decode(rest)
	}
	if block == nil {
		return nil, errors.New("the PEM text is damaged")
	}
	switch {
	case !strings.HasPrefix(block.Type, "ENCRYPTED "):
		key, err = ssh.ParseRawPrivateKey(pem.EncodeToMemory(block))
		if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); !locked || len(password) == 0 {
			return key, err
		}
		key, err = ssh.ParseRawPrivateKeyWithPassphrase(pem.EncodeToMemory(block), password)
	case block.Type == "ENCRYPTED PRIVATE KEY":
		key, err = decryptPKCS8(block.Bytes, password)
	default: // cosign's keys, which are encrypted even with an empty password
		var plain []byte
		plain, err = encrypted.Decrypt(block.Bytes, password)
		if err == nil {
			key, err = x509.ParsePKCS8PrivateKey(plain)
		}
	}
	if err != nil && len(password) == 0 {
		return nil, errEncrypted
	}
	if err != nil {
		return nil, fmt.Errorf("CHAINLOOP_SIGNING_PASSWORD does not open it: %w", err)
	}
	return key, nil
}

// decryptPKCS8 guards a library that panics on a damaged key, and pays any cost that a key asks for.
func decryptPKCS8(der, password []byte) (key any, err error) {
	if derivationCost(der) > maxDerivationCost {
		return nil, errors.New("its key derivation costs too much: encrypt it again with the usual settings")
	}
	defer func() {
		if cause := recover(); cause != nil {
			key = nil
			err = fmt.Errorf("the key is damaged: %v", cause)
		}
	}()
	return pkcs8.ParsePKCS8PrivateKey(der, password)
}

// derivationCost returns the rounds of PBKDF2, or the product of scrypt's N, r and p.
// It is 0 for what is no encrypted PKCS #8 key.
func derivationCost(der []byte) float64 {
	var key struct {
		Encryption struct {
			ID     asn1.ObjectIdentifier
			Params struct {
				KDF struct {
					ID     asn1.ObjectIdentifier
					Params struct {
						Salt []byte
						N    int64
						R, P int64 `asn1:"optional"`
					}
				}
			}
		}
	}
	_, _ = asn1.Unmarshal(der, &key) // The library reports the damage.
	params := key.Encryption.Params.KDF.Params
	if params.P == 0 { // PBKDF2, whose optional second number is the length of the key
		return float64(params.N)
	}
	return float64(params.N) * float64(max(params.R, 1)) * float64(max(params.P, 1))
}
