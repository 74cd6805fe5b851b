package hookfile

import (
	"bytes"
	"fmt"

	"github.com/trace/trace/tracecore/agent"
)

// Owned is a file that is ours as a whole, such as a plugin.
type Owned struct {
	// Path is relative to the checkout, with forward slashes.
	Path string
	// Marker is a text that every version of the file holds, and no one else's would.
	Marker  string
	Content []byte
}

// File returns the edits that install and remove the file. Someone else's file
// at that path is refused by Add and left alone by Remove.
func (o Owned) File() agent.SettingsFile {
	return agent.SettingsFile{Path: o.Path, Add: o.add, Remove: o.remove}
}

func (o Owned) add(current []byte) ([]byte, error) {
	switch {
	case o.foreign(current):
		return nil, fmt.Errorf("line 1: %s was not written by Trace: rename that file, then try again", o.Path)
	case bytes.Equal(bytes.ReplaceAll(current, []byte("\r\n"), []byte("\n")), o.Content):
		return current, nil // Git may have changed the line ends.
	}
	return o.Content, nil
}

func (o Owned) remove(current []byte) ([]byte, error) {
	if o.foreign(current) {
		return current, nil
	}
	return nil, nil
}

func (o Owned) foreign(current []byte) bool {
	return len(bytes.TrimSpace(current)) > 0 && !bytes.Contains(current, []byte(o.Marker))
}
