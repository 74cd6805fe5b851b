package workspace

import (
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"encoding/json"

	"github.com/trace/trace/tracecore/files"
)

const maxStateSize = 256 << 20

// Errors of [ReadJSON], for a file that does not parse and for one of a later release.
var (
	ErrDamaged = errors.New("damaged")
	ErrNewer   = errors.New("upgrade Trace")
)

// ReadJSON reads a state file into v, unless its "version" is above newest.
func ReadJSON(path string, newest int, v any) error {
	data, err := files.ReadLimited(path, maxStateSize)
	if err != nil {
		return err
	}
	if version := gjson.GetBytes(data, "version").Int(); version > int64(newest) {
		return fmt.Errorf("%s has version %d, and this release reads up to %d: %w", path, version, newest, ErrNewer)
	}
	if err = json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s is %w: %w", path, ErrDamaged, err)
	}
	return nil
}

// WriteJSON replaces a private state file. The value carries its own "version".
func WriteJSON(path string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return files.WriteAtomic(path, append(data, '\n'), files.PrivateFile)
}
