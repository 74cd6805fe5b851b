// Package inferred is the store of owners that no hook observed.
//
// Each basis has a notes ref of its own. The notes have a format of their own
// too, so that none can pass for a commit record.
package inferred

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/trace/trace/attribution/record"
)

const (
	format  = "trace-inferred-record"
	version = 1
)

// Record names owners for lines that one commit added.
type Record struct {
	Commit string `json:"commit"`
	// Time is the commit's time, in Unix seconds.
	Time int64 `json:"time"`
	// Signer is who gave their word, if anyone did.
	Signer string `json:"signer,omitempty"`
	// Files holds runs of lines by path, as the commit numbers them. The first run that has a line decides.
	Files map[string][]Run `json:"files,omitempty"`
	// Rest, if it has a kind, owns the lines that Files does not name.
	Rest record.Owner `json:"rest,omitzero"`
	// Lines is a commit record by which a vouched commit's lines are recognised elsewhere. Its owners mean nothing.
	Lines json.RawMessage `json:"lines,omitempty"`
}

// Run is a run of lines of one owner, 1-based and inclusive.
type Run struct {
	Start int `json:"start"`
	End   int `json:"end"`
	record.Owner
}

type wireRecord struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Record
}

// OwnerAt returns the owner of a 1-based line.
func (r *Record) OwnerAt(path string, line int) (record.Owner, bool) {
	for _, run := range r.Files[path] {
		if run.Start <= line && line <= run.End {
			return run.Owner, true
		}
	}
	return r.Rest, r.Rest.Kind != ""
}

func (r *Record) encode() ([]byte, error) {
	data, err := json.Marshal(wireRecord{format, version, *r})
	return append(data, '\n'), err
}

var errNewer = errors.New("it is from a later release: upgrade Trace")

func parse(data []byte, commit string) (*Record, error) {
	var wire wireRecord
	err := json.Unmarshal(data, &wire)
	switch {
	case wire.Format == format && wire.Version > version:
		return nil, errNewer
	case err != nil:
		return nil, fmt.Errorf("it is damaged: %w", err)
	case wire.Format != format || wire.Commit != commit || !wire.valid():
		return nil, errors.New("it is no inferred record of that commit")
	}
	return &wire.Record, nil
}

func (r *Record) valid() bool {
	kinds := []record.Kind{record.AI, record.Human, record.Unknown}
	for _, runs := range r.Files {
		if slices.ContainsFunc(runs, func(run Run) bool { return !slices.Contains(kinds, run.Kind) }) {
			return false
		}
	}
	return r.Rest.Kind == "" || slices.Contains(kinds, r.Rest.Kind)
}
