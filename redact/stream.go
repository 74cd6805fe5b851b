package redact

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/trace/trace/redact/internal/cache"
	"github.com/trace/trace/redact/internal/escape"
	"github.com/trace/trace/redact/internal/jsonscan"
	"github.com/trace/trace/redact/internal/known"
	"github.com/trace/trace/redact/internal/ordered"
	"github.com/trace/trace/redact/internal/scan"
	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
	"github.com/trace/trace/redact/internal/spool"
)

// Bounds of the set of structural values.
const (
	maxPublicLength = 128
	maxPublicCount  = 50_000
)

// session is the redaction of one stream. The first pass scans each line and
// spools it. The second adds the copies of what the first found, and writes.
type session struct {
	*Redactor
	header     header
	structural map[string]*jsonscan.Paths
	spool      *spool.Spool
	cache      *cache.Cache // nil without a cache file
	secrets    known.Set
	// public holds structural values. They stay in the output anyway, so removing their copies would only break references.
	public map[string]bool
	end    *piece
}

// scannedLine is the first pass's result for one line.
type scannedLine struct {
	piece
	kind   string
	digest cache.Digest
	public []string
}

type scannedBatch struct {
	text  string
	lines []scannedLine
}

func (r *Redactor) copyStream(out *output, in *lineReader, first string, options CopyOptions) error {
	h, err := readHeader(first)
	if err != nil {
		return err
	}
	s := &session{Redactor: r, header: h, structural: map[string]*jsonscan.Paths{"": jsonscan.NewPaths(nil)}, public: map[string]bool{}}
	for kind, paths := range h.Structural {
		if kind != "" {
			s.structural[kind] = jsonscan.NewPaths(paths)
		}
	}
	s.spool, err = spool.New(options.SpoolDir)
	if err != nil {
		return spoolError(err)
	}
	defer s.spool.Close()
	if options.CacheFile != "" {
		s.cache = cache.Open(options.CacheFile, s.cacheKey())
	}
	if err := s.firstPass(in); err != nil {
		return err
	}
	if s.cache != nil {
		_ = s.cache.Save(options.CacheFile) // it only saves time
	}
	s.secrets.Forget(func(secret string) bool { return s.public[secret] || strings.Contains(s.header.Session, secret) })
	if options.Settled != nil {
		if err := options.Settled(fmt.Sprintf("%x%x", s.cacheKey(), s.secrets.Digest())); err != nil {
			return err
		}
	}
	return s.secondPass(out)
}

func spoolError(err error) error {
	return fmt.Errorf("cannot spool the session (choose a writable folder with room for it): %w", err)
}

// cacheKey covers the rules, the structural paths and the program, since code decides as much as rules do.
func (s *session) cacheKey() cache.Key {
	key := fmt.Sprintf("%x %q", s.custom.Digest(), s.header.Structural[entryType])
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			key += fmt.Sprint(" ", info.Size(), info.ModTime().UnixNano())
		}
	}
	return sha256.Sum256([]byte(key))
}

func (s *session) pathsOf(kind string) *jsonscan.Paths {
	if paths, ok := s.structural[kind]; ok {
		return paths
	}
	return s.structural[""]
}

func (s *session) firstPass(in *lineReader) error {
	err := ordered.Run(func() (ordered.Job[scannedBatch], error) {
		text, err := in.next()
		return ordered.Job[scannedBatch]{Size: len(text), Do: func() scannedBatch {
			batch := scannedBatch{text: text}
			for line := range strings.Lines(text) {
				batch.lines = append(batch.lines, s.scanLine(line))
			}
			return batch
		}}, err
	}, s.keep)
	if err == nil && s.end == nil {
		return ErrCut
	}
	return err
}

func (s *session) scanLine(text string) scannedLine {
	line := scannedLine{piece: piece{text: text}, kind: recordType(text)}
	walker := jsonscan.Walker{Structural: s.pathsOf(line.kind)}
	if line.kind != entryType {
		walker.Skipped = func(value string) {
			if len(value) >= known.MinLength && len(value) <= maxPublicLength {
				line.public = append(line.public, strings.Clone(value))
			}
		}
	} else if s.cache != nil {
		line.digest = cache.DigestOf(text)
		if found, ok := s.cache.Get(line.digest, len(text)); ok {
			line.found = found
			return line
		}
	}
	line.found = s.findJSON(text, walker)
	return line
}

// keep learns from a batch, and spools it up to the end record.
func (s *session) keep(batch scannedBatch) error {
	var found []span.Span
	size := 0
	for _, line := range batch.lines {
		if s.end != nil {
			if strings.TrimSpace(line.text) != "" {
				return errors.New("the session stream goes on after its end record: redact one session at a time")
			}
			continue
		}
		if err := s.learn(line); err != nil {
			return err
		}
		if line.kind == endType {
			s.end = &piece{line.text, line.found}
			continue
		}
		found = append(found, span.Shift(line.found, size)...)
		size += len(line.text)
	}
	if err := s.spool.Write(batch.text[:size], found); err != nil {
		return spoolError(err)
	}
	return nil
}

func (s *session) learn(line scannedLine) error {
	if s.cache != nil && line.kind == entryType {
		s.cache.Put(line.digest, line.found)
	}
	for _, value := range line.public {
		if len(s.public) < maxPublicCount {
			s.public[value] = true
		}
	}
	for _, f := range line.found {
		secret := line.text[f.Start:f.End]
		if f.Escaped {
			secret = unescape(secret)
		}
		for _, form := range s.scanner().Forms(secret) {
			if err := s.secrets.Add(form, f); err != nil {
				return err
			}
		}
	}
	return nil
}

func unescape(text string) string { return escape.Scheme(escape.JSON).Decode(text) }

func (s *session) secondPass(out *output) error {
	err := ordered.Run(func() (ordered.Job[piece], error) {
		text, found, err := s.spool.Read()
		if err != nil && !errors.Is(err, io.EOF) {
			err = spoolError(err)
		}
		return ordered.Job[piece]{Size: len(text), Do: func() piece { return s.withCopies(piece{text, found}) }}, err
	}, out.write)
	if err != nil {
		return err
	}
	end := s.withCopies(*s.end)
	out.count(end)
	stamped, err := stamp(span.Replace(end.text, end.found), out.summary)
	if err != nil {
		return err
	}
	return out.writeString(stamped)
}

// withCopies adds the copies of known secrets to a piece, and merges its spans.
func (s *session) withCopies(p piece) piece {
	at := 0
	for line := range strings.Lines(p.text) {
		// Most lines hold no secret, and are not parsed again.
		if s.secrets.MayBeIn(line) {
			found, ok := jsonscan.Walker{Structural: s.pathsOf(recordType(line)), Find: s.copiesInValue}.Walk(line)
			if !ok {
				found = scan.Exempt(line, s.secrets.Find(line))
			}
			p.found = append(p.found, span.Shift(found, at)...)
		}
		at += len(line)
	}
	return piece{p.text, span.Merge(p.found)}
}

func (s *session) copiesInValue(v jsonscan.Value) []span.Span {
	return scan.Exempt(v.Text, slices.DeleteFunc(s.secrets.Find(v.Text), func(f span.Span) bool {
		whole := f.End-f.Start == len(v.Text)
		return (v.Opaque && !whole) || (whole && s.secrets.Guessed(v.Text) && shape.NamesID(v.Key))
	}))
}
