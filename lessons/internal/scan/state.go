// Package scan turns what is new in sessions into candidates.
package scan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/files"
)

const stateVersion = 1

// state is scan-state.json. It holds no text of any conversation.
type state struct {
	Version        int                 `json:"version"`
	Files          map[string]progress `json:"files"`
	LastFullScanAt time.Time           `json:"lastFullScanAt,omitzero"`
	// Counted maps the digest of each sighting, session and project that a lesson's counts include to its id.
	Counted map[string]string `json:"counted"`
}

// progress is how far one file or session has been read.
type progress struct {
	Offset   int64 `json:"offset"`
	FileSize int64 `json:"fileSize"`
	// Revision stands in for the offsets where a source can only be read whole.
	Revision string `json:"revision,omitempty"`
	// Only names the one tier that was run, if not both were.
	Only       string    `json:"only,omitempty"`
	LastScanAt time.Time `json:"lastScanAt"`
}

// loadState starts afresh on any fault: that costs time, and duplicates are still caught.
func loadState(path string) state {
	var s state
	data, _ := os.ReadFile(path)
	if json.Unmarshal(data, &s) != nil || s.Version != stateVersion || s.Files == nil || s.Counted == nil {
		return state{Version: stateVersion, Files: map[string]progress{}, Counted: map[string]string{}}
	}
	return s
}

func (s state) save(path string) error {
	data, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return files.WriteAtomic(path, data, files.PrivateFile)
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:10])
}
