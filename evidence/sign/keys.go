package sign

import (
	"bytes"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/trace/trace/evidence/internal/content"
	"github.com/trace/trace/tracecore/files"
)

// Key is a trusted public key.
type Key struct {
	Principals []string
	// ValidAfter and ValidBefore bound its use, where they are not zero.
	ValidAfter, ValidBefore time.Time

	public ssh.PublicKey
}

// ID returns the key's fingerprint, as ssh-keygen -l prints it.
func (k Key) ID() string { return ssh.FingerprintSHA256(k.public) }

func plainText(data []byte) []byte {
	text, _ := content.Decode(data)
	return files.TrimBOM([]byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)))
}

func supported(key ssh.PublicKey) error {
	switch key.Type() {
	case ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521:
		return nil
	case ssh.KeyAlgoRSA:
		if public, ok := cryptoKey(key).(*rsa.PublicKey); ok && public.N.BitLen() >= 2048 {
			return nil
		}
	}
	return fmt.Errorf("this %s key is not supported: use ed25519, ECDSA, or RSA of 2048 bits or more", key.Type())
}

// ParsePublicKeys reads one or more public keys, as PEM blocks or as the lines of a .pub file.
func ParsePublicKeys(data []byte) (keys []Key, err error) {
	data = plainText(data)
	if bytes.Contains(data, []byte("-----BEGIN")) {
		keys, err = parsePEM(data)
	} else {
		err = eachLine(data, func(line string) error {
			public, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
			if err != nil {
				return errors.New("not an SSH public key")
			}
			keys = append(keys, Key{public: public})
			return supported(public)
		})
	}
	if err == nil && len(keys) == 0 {
		err = errors.New("it holds no SSH or PEM public key")
	}
	return keys, err
}

func parsePEM(data []byte) (keys []Key, err error) {
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		var parsed any
		switch block.Type {
		case "PUBLIC KEY":
			parsed, err = x509.ParsePKIXPublicKey(block.Bytes)
		case "RSA PUBLIC KEY":
			parsed, err = x509.ParsePKCS1PublicKey(block.Bytes)
		default:
			err = fmt.Errorf("it holds a %q block: name the public key", block.Type)
		}
		if err != nil {
			return nil, err
		}
		public, err := ssh.NewPublicKey(parsed)
		if err == nil {
			err = supported(public)
		}
		if err != nil {
			return nil, err
		}
		keys = append(keys, Key{public: public})
	}
	return keys, nil
}

func eachLine(data []byte, parse func(line string) error) error {
	for i, line := range strings.Split(string(data), "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if err := parse(line); err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return nil
}

// ParseAllowedSigners reads the file that git's gpg.ssh.allowedSignersFile
// names, and also the line of a .pub file. It leaves out certificate authorities, unsupported keys, and keys
// whose namespaces allow neither "git" nor "trace". Times are read as UTC, so
// that every machine comes to the same result.
func ParseAllowedSigners(data []byte) (keys []Key, err error) {
	err = eachLine(plainText(data), func(line string) error {
		if key, ok := pastedKey(line); ok {
			keys = append(keys, key)
			return supported(key.public)
		}
		entry, err := parseSigner(line)
		if entry.allowed && supported(entry.key.public) == nil {
			keys = append(keys, entry.key)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return keys, nil
}

// signerEntry is one line of an allowed signers file.
type signerEntry struct {
	key     Key
	options []string
	allowed bool // by its options
}

func parseSigner(line string) (signerEntry, error) {
	principals := strings.Fields(line)[0]
	rest := line[len(principals):]
	if line[0] == '"' {
		principals, rest, _ = strings.Cut(line[1:], `"`)
	}
	public, _, options, _, err := ssh.ParseAuthorizedKey([]byte(rest))
	if err != nil {
		return signerEntry{}, errors.New("expected principals, options and a public key")
	}
	entry := signerEntry{key: Key{Principals: strings.Split(principals, ","), public: public}, options: options}
	entry.allowed, err = entry.key.apply(options)
	return entry, err
}

// pastedKey reads the line of a .pub file. Its comment, usually an address, names the signer.
func pastedKey(line string) (Key, bool) {
	public, comment, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
	if err != nil || strings.Fields(line)[0] != public.Type() {
		return Key{}, false
	}
	key := Key{public: public}
	if comment != "" {
		key.Principals = []string{comment}
	}
	return key, true
}

func (k *Key) apply(options []string) (usable bool, err error) {
	usable = true
	for _, option := range options {
		name, value, _ := strings.Cut(option, "=")
		value = strings.Trim(value, `"`)
		switch strings.ToLower(name) {
		case "cert-authority":
			usable = false
		case "namespaces":
			usable = usable && allowsUs(value)
		case "valid-after":
			k.ValidAfter, err = parseTime(value)
		case "valid-before":
			k.ValidBefore, err = parseTime(value)
		default:
			err = fmt.Errorf("unknown option %q", name)
		}
		if err != nil {
			return false, err
		}
	}
	return usable, nil
}

func allowsUs(patterns string) bool {
	var git, trace, notGit bool
	for pattern := range strings.SplitSeq(patterns, ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		isGit, _ := path.Match(pattern, "git")
		isTrace, _ := path.Match(pattern, "trace")
		if negated && isTrace {
			return false
		}
		git = git || isGit
		trace = trace || isTrace
		notGit = notGit || (negated && isGit)
	}
	return trace || (git && !notGit)
}

func parseTime(value string) (time.Time, error) {
	for _, layout := range []string{"20060102", "200601021504", "20060102150405"} {
		if at, err := time.Parse(layout, strings.TrimSuffix(strings.ToUpper(value), "Z")); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("the time %q is not YYYYMMDD[HHMM[SS]][Z]", value)
}
