// Package config reads and edits .chainloop.yml. Other tools keep keys in the
// same file, so an edit changes only the lines of the keys that it sets.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/trace/trace/tracecore/files"
)

// FileName is the file that init creates. One that ends in .yaml is read too.
const FileName = ".chainloop.yml"

// Version is the newest traceConfigVersion that this release reads. A file without the key has version 1.
const Version = 1

const maxSize = 1 << 20

// Storage is where evidence goes.
type Storage string

// The kinds of storage.
const (
	Local        Storage = "LOCAL"
	ControlPlane Storage = "CONTROL_PLANE"
)

// Share is what a push sends to the git remote besides the code.
type Share string

// The levels of sharing. Evidence includes attribution.
const (
	ShareNothing     Share = ""
	ShareAttribution Share = "attribution"
	ShareEvidence    Share = "evidence"
)

// The keys of the file.
const (
	KeyVersion        = "traceConfigVersion"
	KeyOrganization   = "organization"
	KeyProject        = "projectName"
	KeyProjectVersion = "projectVersion"
	KeyWorkflow       = "workflowName"
	KeyContract       = "traceContract"
	KeyStorage        = "traceStorage"
	KeyPath           = "tracePath"
	KeyRequired       = "traceRequired"
	KeyOldRequired    = "requireTrace"
	KeyShare          = "traceShare"
	KeyShareTotals    = "traceShareTotals"
	KeyLessons        = "traceLessons"
	KeyTrailer        = "traceTrailer"
	KeySpecs          = "traceSpecs"
)

// Config is a repository's committed trace settings.
type Config struct {
	// File is the path that was read, or "" when there is none.
	File string

	// Storage is "" when the repository has not opted in.
	Storage        Storage
	Organization   string
	Project        string
	ProjectVersion string
	Workflow       string
	Contract       string
	TracePath      string
	Required       bool // a failed upload or store blocks the push
	Share          Share
	ShareRefs      string // where the shared refs lie on the remote; "" is refs/trace
	ShareTotals    bool   // each session's tokens and cost go with the records
	Lessons        bool
	Trailer        bool // a private or global set-up adds the trailer all the same
	NoSpecPrompts  bool // traceSpecs: false
}

// Enabled reports whether the repository has opted in.
func (c Config) Enabled() bool { return c.Storage != "" }

// Load reads the file at a checkout's root. A missing file is the zero Config;
// one that does not parse is an error that names the file and line.
func Load(root string) (Config, error) {
	for _, name := range []string{FileName, ".chainloop.yaml"} {
		config, err := LoadFile(filepath.Join(root, name))
		if err != nil || config.File != "" {
			return config, err
		}
	}
	return Config{}, nil
}

// LoadFile is [Load] for a file of any name.
func LoadFile(path string) (Config, error) {
	data, err := files.ReadLimited(path, maxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return Config{}, nil
	}
	if err != nil {
		return Config{}, err
	}
	config, err := Parse(data)
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", path, err)
	}
	config.File = path
	return config, nil
}
