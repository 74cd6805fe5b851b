package workspace

import (
	"errors"
	"io/fs"
	"path/filepath"
)

const cloneVersion = 1

// Clone holds what a person has decided for this clone. It always lies under
// .git, where no commit can reach it.
type Clone struct {
	// TracePath is the value of tracePath that may be used here.
	TracePath string `json:"trace_path,omitempty"`
	// SignKey is the absolute path of the key that signs.
	SignKey string `json:"sign_key,omitempty"`
	// ShareEvidence is the person's consent to send transcripts to the git remote.
	ShareEvidence bool `json:"share_evidence,omitempty"`
	// ShareConversation is the same consent for transcripts without tool results. An earlier release then sends none.
	ShareConversation bool `json:"share_conversation,omitempty"`
	// RetentionDays, unless it is 0, is how long the text of a session of this clone outlives its last message.
	RetentionDays int `json:"retention_days,omitempty"`
	// ShareRemote is the one remote that records go to.
	ShareRemote string `json:"share_remote,omitempty"`
	// TrustAllowlists lets the repository's .gitleaks.toml exempt findings.
	TrustAllowlists bool `json:"trust_allowlists,omitempty"`
}

type cloneFile struct {
	Version int `json:"version"`
	Clone
}

// ClonePath returns a private path under .git, whatever tracePath says.
func (w Workspace) ClonePath(name string) string {
	if !w.InGit() {
		return w.Private("clone", name)
	}
	return filepath.Join(w.CommonDir, defaultName, privateName, "clone", name)
}

// Clone reads the clone's settings.
func (w Workspace) Clone() (Clone, error) {
	var file cloneFile
	err := ReadJSON(w.ClonePath("settings.json"), cloneVersion, &file)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return file.Clone, err
}

// SaveClone writes the clone's settings.
func (w Workspace) SaveClone(clone Clone) error {
	return WriteJSON(w.ClonePath("settings.json"), cloneFile{Version: cloneVersion, Clone: clone})
}
