package main

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The modes, beside those of credentials and targets in the tables below:
//
//	inline      500 KiB for a material, and 4 MiB on the wire for an attestation
//	august      the older schema
//	gate        push exits with 4
//	violations  push succeeds, and reports them
//	down        describe fails at once, and the other commands retry for 3 minutes
//	no-org      the user has no organization
//	token       an API token, which has no user

const (
	headFile   = "git.head"
	maxMessage = 4 << 20
)

var label = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`)

var credentialErrors = map[string]string{
	"expired":    "your authentication token has expired",
	"logged-out": "authentication required",
	"malformed":  "your authentication token is invalid",
	"signature":  "failed to parse authentication token",
	"revoked":    "error setting current org and user: API token revoked",
}

var targetErrors = map[string]string{
	"unknown-org":      "the organization you are trying to access does not exist or you are not part of it",
	"unknown-contract": `can't create the workflow: contract "gate" not found`,
	"other-contract":   "you can't change to another contract during the attestation process",
	"released":         `version "1.0.0" is released and immutable`,
}

func mode(name string) bool {
	more, _ := os.ReadFile(filepath.Join(os.Getenv("STANDIN_DIR"), "mode"))
	words := strings.ReplaceAll(os.Getenv("STANDIN_MODE")+" "+string(more), ",", " ")
	return slices.Contains(strings.Fields(words), name)
}

func errorOfMode(table map[string]string) error {
	for name, text := range table {
		if mode(name) {
			return errors.New(text)
		}
	}
	return nil
}

func connect(command string) error {
	if !mode("down") {
		return errorOfMode(credentialErrors)
	}
	if command != "describe" {
		time.Sleep(3 * time.Minute)
	}
	return errors.New("rpc error: code = Unavailable desc = connection error")
}

func identity() string {
	switch {
	case mode("no-org"):
		return `{"currentUser":{},"currentMembership":null}`
	case mode("token"):
		return `{"currentUser":null,"currentMembership":null,"currentCASBackend":{}}`
	}
	return `{"currentUser":{},"currentMembership":{},"currentCASBackend":{}}`
}

// startRun writes STANDIN_DIR/replaced-contract for a contract that loads as a file or URL.
func startRun(project, contract string) error {
	if !label.MatchString(project) {
		return errors.New("a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-'")
	}
	if _, err := os.Stat(contract); err == nil || strings.Contains(contract, "://") {
		return os.WriteFile(filepath.Join(os.Getenv("STANDIN_DIR"), "replaced-contract"), []byte(contract), 0o600)
	}
	return errorOfMode(targetErrors)
}

// describeHead returns the id, author, message and remotes of the repository around the working directory, or "".
func describeHead() (string, error) {
	dir, _ := os.Getwd()
	for {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			break
		}
		if dir == filepath.Dir(dir) {
			return "", nil
		}
		dir = filepath.Dir(dir)
	}
	id, _ := exec.Command("git", "-C", dir, "rev-parse", "HEAD").Output()
	commit, _ := exec.Command("git", "-C", dir, "cat-file", "commit", "HEAD").Output()
	remotes, _ := exec.Command("git", "-C", dir, "config", "--local", "--get-regexp", `^remote\..*\.url$`).Output()
	for _, match := range regexp.MustCompile(`(?m) ([^/@ ]+)@[^/]+:`).FindAllStringSubmatch(string(remotes), -1) {
		if match[1] != "git" {
			return "", errors.New("sanitizing remote url: first path segment in URL cannot contain colon")
		}
	}
	return string(slices.Concat(id, commit, remotes)), nil
}

func checkAttestation(materials string) error {
	head, _ := os.ReadFile(filepath.Join(materials, headFile))
	if id, _, _ := strings.Cut(string(head), "\n"); len(id) > 40 {
		return errors.New("validating intoto statement: digest has incorrect length")
	}
	entries, err := os.ReadDir(materials)
	size := 0
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			size += base64.StdEncoding.EncodedLen(base64.StdEncoding.EncodedLen(int(info.Size())))
		}
	}
	if mode("inline") && size > maxMessage {
		return fmt.Errorf("rpc error: code = ResourceExhausted desc = grpc: received message larger than max (%d vs. %d)", size, maxMessage)
	}
	return err
}
