package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// MaxSize is the size of the largest record that [Parse] reads.
const MaxSize = 64 << 20

const (
	format  = "trace-commit-record"
	version = 1
)

type wireRecord struct {
	Format    string            `json:"format"`
	Version   int               `json:"version"`
	Commit    string            `json:"commit"`
	Tree      string            `json:"tree"`
	Time      int64             `json:"time"`
	Owners    []Owner           `json:"owners,omitempty"`
	Files     []wireFile        `json:"files,omitempty"`
	LeftOut   []LeftOut         `json:"left_out,omitempty"`
	Generated map[string]Counts `json:"generated,omitempty"`
}

type wireFile struct {
	Path  string `json:"path"`
	Old   string `json:"old,omitempty"`
	Blob  string `json:"blob,omitempty"`
	Lines int    `json:"lines"`
	// Sources are numbered from 1, since 0 is Old.
	Sources     []wireSource `json:"sources,omitempty"`
	Kept        [][]int      `json:"kept,omitempty"`    // start, end, source, from
	Added       [][]int      `json:"added,omitempty"`   // start, end, owner
	Removed     [][]int      `json:"removed,omitempty"` // start, end, owner
	Sums        []Sums       `json:"sums,omitempty"`
	RemovedSums []byte       `json:"removed_sums,omitempty"`
}

type wireSource struct {
	Parent int    `json:"parent"`
	Path   string `json:"path"`
	Blob   string `json:"blob"`
}

// Encode returns the text of the note. Equal records give equal bytes.
func (r Record) Encode() ([]byte, error) {
	wire := wireRecord{Format: format, Version: version, Commit: r.Commit, Tree: r.Tree, Time: r.Time, Generated: r.Generated}
	numbers := map[Owner]int{}
	wire.Files = slices.Grow(wire.Files, len(r.Files))
	var remarks []wireSource
	numberOf := func(owner Owner) int {
		if number, ok := numbers[owner]; ok {
			return number
		}
		number := len(wire.Owners)
		numbers[owner] = number
		if remark, ok := remarkOn(number, owner); ok {
			remarks = append(remarks, remark)
		}
		owner.Reason = ""
		owner.Suspect = Suspect{}
		wire.Owners = append(wire.Owners, owner)
		return number
	}
	pack := func(spans []Span) (packed [][]int) {
		packed = slices.Grow(packed, len(spans))
		all := make([]int, 0, 3*len(spans))
		number := 0
		for n, span := range spans {
			// Looking an owner up is dear, and most are that of the span before.
			if n == 0 || span.Owner != spans[n-1].Owner {
				number = numberOf(span.Owner)
			}
			all = append(all, span.Start, span.End, number)
			packed = append(packed, all[3*n:])
		}
		return packed
	}
	for _, f := range r.Files {
		file := wireFile{
			Path: quotePath(f.Path), Old: f.Old, Blob: f.Blob, Lines: f.Lines,
			Added: pack(f.withLooseAdded()), Removed: pack(f.Removed), Sums: f.Sums, RemovedSums: f.RemovedSums,
		}
		sources := []Source{{Path: f.Path, Blob: f.Old}}
		file.Kept = slices.Grow(file.Kept, len(f.Kept))
		var loose [][]int
		for _, kept := range f.Kept {
			if s := kept.Source; !slices.Contains(sources, s) {
				sources = append(sources, s)
				file.Sources = append(file.Sources, wireSource{s.Parent, quotePath(s.Path), s.Blob})
			}
			packed := []int{kept.Start, kept.End, slices.Index(sources, kept.Source), kept.From}
			if kept.Loose {
				loose = append(loose, packed)
			} else {
				file.Kept = append(file.Kept, packed)
			}
		}
		if len(loose) > 0 {
			remarks = append(remarks, looseRemark(loose))
		}
		file.Sources = append(file.Sources, remarks...)
		remarks = nil
		wire.Files = append(wire.Files, file)
	}
	for _, left := range r.LeftOut {
		wire.LeftOut = append(wire.LeftOut, LeftOut{quotePath(left.Path), left.Reason})
	}
	data, err := json.Marshal(wire)
	return append(data, '\n'), err
}

// Parse reads a note. It refuses one that is too large, is of a later version,
// has a field that it does not know, or contradicts itself.
func Parse(note []byte) (Record, error) {
	if len(note) > MaxSize {
		return Record{}, fmt.Errorf("the record is larger than %d MiB", MaxSize>>20)
	}
	wire, err := decode(note)
	if err != nil {
		return Record{}, err
	}
	r, err := wire.unpack()
	if err == nil {
		err = r.validate()
	}
	if err != nil {
		return Record{}, fmt.Errorf("the record is damaged: %w", err)
	}
	return r, nil
}

func decode(note []byte) (wireRecord, error) {
	if wire, ok := scan(note); ok && wire.Format == format && wire.Version == version {
		return wire, nil
	}
	var wire wireRecord
	decoder := json.NewDecoder(bytes.NewReader(note))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&wire)
	switch {
	case wire.Format == format && wire.Version > version:
		return wire, fmt.Errorf("the record has version %d, and this release reads up to %d: upgrade Trace", wire.Version, version)
	case err != nil:
		return wire, fmt.Errorf("the record is damaged: %w", err)
	case wire.Format != format || wire.Version != version || len(bytes.TrimSpace(note[decoder.InputOffset():])) > 0:
		return wire, errors.New("the note is not one commit record")
	}
	return wire, nil
}

func (w wireRecord) unpack() (Record, error) {
	r := Record{Commit: w.Commit, Tree: w.Tree, Time: w.Time, Generated: w.Generated}
	var err error
	r.Files = slices.Grow(r.Files, len(w.Files))
	spans := func(packed [][]int) (spans []Span) {
		spans = slices.Grow(spans, len(packed))
		for _, p := range packed {
			if len(p) != 3 || p[2] < 0 || p[2] >= len(w.Owners) {
				err = errors.New("a range names no owner")
				return nil
			}
			spans = append(spans, Span{p[0], p[1], w.Owners[p[2]]})
		}
		return spans
	}
	for _, owner := range w.Owners {
		if !validOwner(owner) {
			return r, errors.New("an owner is not valid")
		}
	}
	for _, f := range w.Files {
		for _, s := range f.Sources {
			if err := s.applyTo(w.Owners); err != nil {
				return r, err
			}
		}
		file := File{
			Path: unquotePath(f.Path), Old: f.Old, Blob: f.Blob, Lines: f.Lines,
			Added: spans(f.Added), Removed: spans(f.Removed), Sums: f.Sums, RemovedSums: f.RemovedSums,
		}
		sources := []Source{{Path: file.Path, Blob: f.Old}}
		for _, s := range f.Sources {
			sources = append(sources, Source{s.Parent, unquotePath(s.Path), s.Blob})
		}
		loose, looseErr := f.looseRanges()
		if looseErr != nil {
			return r, looseErr
		}
		file.Kept = slices.Grow(file.Kept, len(f.Kept)+len(loose))
		for n, p := range slices.Concat(f.Kept, loose) {
			if len(p) != 4 || p[2] < 0 || p[2] >= len(sources) {
				return r, errors.New("a kept range names no source")
			}
			file.Kept = append(file.Kept, Kept{Start: p[0], End: p[1], Source: sources[p[2]], From: p[3], Loose: n >= len(f.Kept)})
		}
		if len(loose) > 0 {
			file.restoreLoose()
		}
		r.Files = append(r.Files, file)
	}
	for _, left := range w.LeftOut {
		r.LeftOut = append(r.LeftOut, LeftOut{unquotePath(left.Path), left.Reason})
	}
	return r, err
}

// quotePath protects a name that is not UTF-8, which JSON cannot carry.
func quotePath(path string) string {
	if utf8.ValidString(path) && !strings.HasPrefix(path, `"`) {
		return path
	}
	return strconv.QuoteToASCII(path)
}

func unquotePath(path string) string {
	if strings.HasPrefix(path, `"`) {
		path, _ = strconv.Unquote(path) // An empty path fails validation.
	}
	return path
}
