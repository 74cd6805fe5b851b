package publish

import (
	"encoding/json"
	"errors"
	"os"

	"github.com/trace/trace/tracecore/files"
)

const memoVersion = 1

// errRedactionChanged means that the rules or the known secrets are not those of the earlier set.
var errRedactionChanged = errors.New("the earlier set was redacted differently")

// memo says how a session's stored document was redacted, so that the next push can reuse its entries.
type memo struct {
	Version     int    `json:"version"`
	Document    string `json:"document"`
	Fingerprint string `json:"fingerprint"`
}

// readMemo returns an empty memo for one that it cannot use.
func readMemo(path string) memo {
	var m memo
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &m) != nil || m.Version != memoVersion {
		return memo{}
	}
	return m
}

// save ignores a failure, since a memo only saves time.
func (m memo) save(path string) {
	m.Version = memoVersion
	if data, err := json.Marshal(m); err == nil {
		_ = files.WriteAtomic(path, data, files.PrivateFile)
	}
}
