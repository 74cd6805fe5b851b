package evidence

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/trace/trace/evidence/internal/document"
	"github.com/trace/trace/evidence/internal/setdir"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/stream"
)

const (
	maxStatement = 8 << 20
	maxMaterials = 2000
	maxMaterial  = 64 << 20
	maxSet       = 4 << 30
)

// Set is an evidence set whose files matched its statement when it was opened.
// That says nothing of who made it: package sign does.
type Set struct {
	Statement []byte
	Envelope  []byte // nil if the set is not signed
	// Redacted is false for a set that must never leave this machine.
	Redacted  bool
	Head      string // the commit that the set speaks of, or ""
	Document  Document
	Materials []Material

	fsys    fs.FS
	session Material
	ours    bool
}

// StatementFile is the name of a set's statement. A folder without it holds no set.
const StatementFile = setdir.Statement

// Open reads the set at the root of fsys, and checks the digest of every
// material. It refuses links and oversized files, and opens only names that it
// derives from digests. A folder with no statement gives fs.ErrNotExist.
func Open(fsys fs.FS) (*Set, error) {
	for {
		statement, err := readSmall(fsys, setdir.Statement, maxStatement)
		if err != nil {
			return nil, err
		}
		set := &Set{Statement: statement, fsys: fsys}
		if err = set.load(); err == nil {
			return set, nil
		}
		// A push may have replaced the set while we read it.
		if again, readErr := readSmall(fsys, setdir.Statement, maxStatement); readErr != nil || bytes.Equal(again, statement) {
			return nil, errors.New("damaged evidence set: " + err.Error())
		}
	}
}

func (s *Set) load() (err error) {
	if err := s.parseStatement(); err != nil {
		return fmt.Errorf("%s: %w", setdir.Statement, err)
	}
	s.Envelope, err = readSmall(s.fsys, setdir.Envelope, 2*maxStatement)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if info, err := fs.Lstat(s.fsys, setdir.Materials); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder", setdir.Materials)
	}
	for i, m := range s.Materials {
		info, err := fs.Lstat(s.fsys, materialPath(m.Digest))
		if err != nil {
			return err
		}
		s.Materials[i].Size = info.Size()
		if s.Size() > maxSet || (m.Kind != document.Kind && info.Size() > maxMaterial) {
			return fmt.Errorf("%s: %w", materialPath(m.Digest), files.ErrTooLarge)
		}
		if m.Kind == document.Kind {
			err = s.loadDocument()
		} else {
			err = s.CopyMaterial(io.Discard, m.Digest)
		}
		if err != nil {
			return err
		}
	}
	for _, spec := range s.Document.Specs {
		if _, listed := s.material(spec.Digest); !listed {
			return fmt.Errorf("the statement does not list the spec %q", spec.Digest)
		}
	}
	return nil
}

func (s *Set) parseStatement() error {
	var predicate struct {
		Materials []resource `json:"materials"`
	}
	parsed := statement{Predicate: &predicate}
	if err := cmp.Or(validateStatement(s.Statement), json.Unmarshal(s.Statement, &parsed)); err != nil {
		return err
	}
	if parsed.PredicateType != predicateType || len(predicate.Materials) > maxMaterials {
		return errors.New("not the statement of a session")
	}
	for _, subject := range parsed.Subject {
		if subject.Name == headSubject {
			s.Head = cmp.Or(subject.Digest["sha1"], subject.Digest["sha256"])
		}
	}
	sessions := 0
	for _, listed := range predicate.Materials {
		text := func(key string) string { value, _ := listed.Annotations[key].(string); return value }
		sum := listed.Digest["sha256"]
		if len(sum) != 2*sha256.Size || strings.Trim(sum, "0123456789abcdef") != "" {
			return fmt.Errorf("the material %q has no SHA-256 digest", listed.Name)
		}
		m := Material{Name: text(materialPrefix + "name"), File: listed.Name, Kind: text(materialPrefix + "type"), Digest: "sha256:" + sum, Annotations: map[string]string{}}
		for key := range listed.Annotations {
			if strings.HasPrefix(key, specPrefix) {
				m.Annotations[key] = text(key)
			}
		}
		s.Materials = append(s.Materials, m)
		if m.Kind != document.Kind {
			continue
		}
		sessions++
		s.session = m
		s.ours = text(versionKey) == setVersion
		s.Redacted = text(materialPrefix+"redacted") == "true" && text(materialPrefix+"redaction.skipped") == ""
		if version := text(versionKey); version != "" && !s.ours {
			return fmt.Errorf("the set has version %q, and this release reads %s: upgrade Trace", version, setVersion)
		}
	}
	if sessions != 1 {
		return fmt.Errorf("it lists %d session documents, not one", sessions)
	}
	return nil
}

func (s *Set) loadDocument() error {
	return s.read(s.session.Digest, func(r io.Reader) error {
		head, err := document.Read(r, func(stream.Entry) error {
			if s.ours {
				return document.ErrStop
			}
			return nil
		})
		if err == nil {
			err = json.Unmarshal(head, &s.Document)
		}
		if err == nil && s.Document.Session.ID == "" {
			err = errors.New("it names no session")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", materialPath(s.session.Digest), err)
		}
		return nil
	})
}

// Entries passes the conversation to emit, one stream after the other, in
// bounded memory. An error from emit ends the reading and is returned.
func (s *Set) Entries(emit func(stream.Entry) error) error {
	return s.read(s.session.Digest, func(r io.Reader) error {
		_, err := document.Read(r, emit)
		return err
	})
}

// ReadMaterial returns the bytes of the material with a digest, "sha256:<hex>", of up to 64 MiB.
func (s *Set) ReadMaterial(digest string) ([]byte, error) {
	if m, _ := s.material(digest); m.Size > maxMaterial {
		return nil, fmt.Errorf("%s: %w", materialPath(digest), files.ErrTooLarge)
	}
	var data bytes.Buffer
	if err := s.CopyMaterial(&data, digest); err != nil {
		return nil, err
	}
	return data.Bytes(), nil
}

// CopyMaterial writes a material to w. After an error, discard what was written.
func (s *Set) CopyMaterial(w io.Writer, digest string) error {
	return s.read(digest, func(r io.Reader) error {
		_, err := io.Copy(w, r)
		return err
	})
}

// Files lists the paths that make up the set, sorted.
func (s *Set) Files() []string {
	names := []string{setdir.Statement}
	if s.Envelope != nil {
		names = append(names, setdir.Envelope)
	}
	for _, m := range s.Materials {
		names = append(names, materialPath(m.Digest))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Size returns the bytes of the statement, the envelope and the materials.
func (s *Set) Size() int64 {
	size := int64(len(s.Statement) + len(s.Envelope))
	for _, m := range s.Materials {
		size += m.Size
	}
	return size
}

func (s *Set) material(digest string) (Material, bool) {
	if i := slices.IndexFunc(s.Materials, func(m Material) bool { return m.Digest == digest }); i >= 0 {
		return s.Materials[i], true
	}
	return Material{}, false
}

func materialPath(digest string) string {
	return setdir.Materials + "/" + setdir.MaterialPrefix + strings.TrimPrefix(digest, "sha256:")
}

// read checks the digest at each use, since a file can change after Open.
func (s *Set) read(digest string, use func(io.Reader) error) error {
	m, listed := s.material(digest)
	if !listed {
		return fmt.Errorf("material %q: %w", digest, fs.ErrNotExist)
	}
	file, err := openRegular(s.fsys, materialPath(digest), maxSet)
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	r := io.TeeReader(io.LimitReader(file, m.Size+1), hash)
	useErr := use(r)
	if _, err := io.Copy(io.Discard, r); err != nil {
		return err
	}
	if fmt.Sprintf("sha256:%x", hash.Sum(nil)) != digest {
		return fmt.Errorf("%s does not match its digest: it was changed", materialPath(digest))
	}
	return useErr
}

func openRegular(fsys fs.FS, name string, limit int64) (fs.File, error) {
	switch info, err := fs.Lstat(fsys, name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: %w", name, files.ErrNotRegular)
	case info.Size() > limit:
		return nil, fmt.Errorf("%s: %w", name, files.ErrTooLarge)
	}
	return fsys.Open(name)
}

func readSmall(fsys fs.FS, name string, limit int64) ([]byte, error) {
	file, err := openRegular(fsys, name, limit)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}
