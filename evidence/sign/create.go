package sign

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/trace/trace/tracecore/files"
)

// CreateKey writes a new ed25519 key with no passphrase, unless the file exists. It reports whether it did.
func CreateKey(path string) (created bool, err error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return false, err
	}
	block, err := ssh.MarshalPrivateKey(private, "trace")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), files.PrivateDir)
	}
	if err != nil {
		return false, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, files.PrivateFile)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, errors.Join(pem.Encode(file, block), file.Close())
}

// Key returns the signer's public key.
func (s *Signer) Key() Key { return Key{public: s.public} }

// Line returns the key as a line of an allowed-signers file. Without principals, its fingerprint names it.
func (k Key) Line() string {
	const timeLayout = `"20060102150405Z"`
	name := strings.Join(strings.Fields(strings.ReplaceAll(strings.Join(k.Principals, ","), `"`, "")), "-")
	if name == "" || name[0] == '#' {
		name = k.ID()
	}
	var options []string
	if !k.ValidAfter.IsZero() {
		options = append(options, "valid-after="+k.ValidAfter.UTC().Format(timeLayout))
	}
	if !k.ValidBefore.IsZero() {
		options = append(options, "valid-before="+k.ValidBefore.UTC().Format(timeLayout))
	}
	return strings.Join(strings.Fields(name+" "+strings.Join(options, ",")+" "+string(ssh.MarshalAuthorizedKey(k.public))), " ")
}
