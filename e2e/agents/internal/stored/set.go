// Package stored reads an evidence set as an outsider would, with none of Trace's code.
package stored

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Set is an evidence set as it was when it was read.
type Set struct {
	Document
	// Data is the "data" member of the session document.
	Data      json.RawMessage
	Statement []byte
	// Materials holds every file of the materials folder by its digest, also those of earlier pushes.
	Materials map[string][]byte
	// Listed are the digests that the statement names.
	Listed []string
}

// Read reads the set in a folder and checks its digests.
func Read(dir string) (Set, error) {
	set := Set{Materials: map[string][]byte{}}
	var err error
	set.Statement, err = os.ReadFile(filepath.Join(dir, "statement.json"))
	if err != nil {
		return set, err
	}
	names, _ := filepath.Glob(filepath.Join(dir, "materials", "*"))
	for _, name := range names {
		content, err := os.ReadFile(name)
		if err != nil {
			return set, err
		}
		set.Materials[Digest(content)] = content
	}
	var statement struct {
		Predicate struct {
			Materials []struct{ Digest, Annotations map[string]any }
		}
	}
	if err := json.Unmarshal(set.Statement, &statement); err != nil {
		return set, err
	}
	var envelope struct{ Data json.RawMessage }
	for _, material := range statement.Predicate.Materials {
		digest := fmt.Sprint("sha256:", material.Digest["sha256"])
		content, found := set.Materials[digest]
		if !found {
			return set, fmt.Errorf("no material has the digest %s", digest)
		}
		set.Listed = append(set.Listed, digest)
		if material.Annotations["chainloop.material.type"] == "CHAINLOOP_AI_CODING_SESSION" {
			err = json.Unmarshal(content, &envelope)
		}
	}
	set.Data = envelope.Data
	return set, errors.Join(err, json.Unmarshal(set.Data, &set.Document))
}

// Digest returns the digest of content as evidence writes it.
func Digest(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

// Everything returns all bytes of the set, with archives unpacked.
func (s Set) Everything() string {
	var all strings.Builder
	all.Write(s.Statement)
	for digest, content := range s.Materials {
		all.Write(content)
		files, _ := s.Unpack(digest) // Most materials are no archives.
		for _, text := range files {
			all.WriteString(text)
		}
	}
	return all.String()
}

// Unpack returns the files of an archived material by name.
func (s Set) Unpack(digest string) (map[string]string, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(s.Materials[digest]))
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
		files[header.Name] = string(content)
	}
}
