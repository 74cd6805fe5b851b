package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/files"
)

// SetUp says whose config decides about a checkout.
type SetUp string

// The set-ups, of which the first that is present is in force.
const (
	// Stopped is a clone whose owner records nothing, whatever a config says.
	Stopped SetUp = "stopped"
	// Private is the clone's own config, under .git.
	Private SetUp = "private"
	// Shared is the repository's committed config, or the lack of any.
	Shared SetUp = ""
	// LeftOut is a checkout that the user's config would cover, but for the list of exceptions.
	LeftOut SetUp = "left out"
	// Global is the user's config, for every repository.
	Global SetUp = "global"
)

const (
	personalConfig = "config.yml"
	maxListSize    = 1 << 20
)

// Personal reports whether the set-up is one of which teammates must see nothing.
func (s SetUp) Personal() bool { return s == Private || s == Global }

// UserDir is the folder of the user's own settings, or "" without a home folder.
func UserDir(env tracecore.Env) string {
	if dir := env.Get("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "trace")
	}
	if !filepath.IsAbs(env.Home()) {
		return ""
	}
	return filepath.Join(env.Home(), ".config", "trace")
}

// HasGlobal reports whether the user has a config for every repository.
func HasGlobal(env tracecore.Env) bool {
	dir := UserDir(env)
	return dir != "" && exists(filepath.Join(dir, personalConfig))
}

// LeftOutFile lists the folders whose repositories the user's config does not cover, one a line.
func LeftOutFile(env tracecore.Env) string { return filepath.Join(UserDir(env), "left-out") }

// ConfigFile returns where the config of the workspace's set-up is, or would be.
func (w Workspace) ConfigFile() string {
	switch {
	case w.SetUp == Private:
		return w.ClonePath(personalConfig)
	case w.SetUp == Global:
		return filepath.Join(UserDir(w.Env), personalConfig)
	case w.Config.File != "":
		return w.Config.File
	}
	return filepath.Join(w.Root, config.FileName)
}

// Under returns the workspace with the config of one set-up, in force or not. The trace directory stays.
func (w Workspace) Under(setUp SetUp) (Workspace, error) {
	var err error
	w.SetUp = setUp
	if setUp.Personal() {
		w.Config, err = config.LoadFile(w.ConfigFile())
		return w, err
	}
	w.Config, err = config.Load(w.Root)
	if err == nil && w.Config.File == "" && w.Primary != w.Root {
		w.Config, err = config.Load(w.Primary)
	}
	return w, err
}

// configured returns the workspace under the first config that opts it in.
func (w Workspace) configured() (Workspace, error) {
	private, err := w.Under(Private)
	if err != nil || private.Config.Enabled() {
		return private, err
	}
	w, err = w.Under(Shared)
	if err != nil || w.Config.Enabled() || !HasGlobal(w.Env) {
		return w, err
	}
	leftOut, err := w.isLeftOut()
	if err != nil || leftOut {
		w.SetUp = LeftOut
		return w, err
	}
	return w.Under(Global)
}

// isLeftOut also holds for a repository at the home folder, which would take in every folder that is in no other.
func (w Workspace) isLeftOut() (bool, error) {
	list, err := files.ReadLimited(LeftOutFile(w.Env), maxListSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return true, err
	}
	if !utf8.Valid(list) {
		return true, fmt.Errorf("%s is not UTF-8 text: save it as UTF-8", LeftOutFile(w.Env))
	}
	covers := func(line string) bool {
		dir := strings.TrimSpace(line)
		if rest, inHome := strings.CutPrefix(dir, "~/"); inHome {
			dir = filepath.Join(w.Env.Home(), rest)
		}
		if !filepath.IsAbs(dir) {
			return false
		}
		dir = files.Resolve(dir)
		_, holdsRoot := files.Within(dir, w.Root)
		_, holdsPrimary := files.Within(dir, w.Primary)
		return holdsRoot || holdsPrimary
	}
	listed := slices.ContainsFunc(strings.Split(string(files.TrimBOM(list)), "\n"), covers)
	return listed || w.Root == files.Resolve(w.Env.Home()), nil
}

func (w Workspace) stopMark() string { return w.ClonePath("stopped") }

// SetStopped stops recording in this clone whatever a config says, or lets the configs decide again.
func (w Workspace) SetStopped(stopped bool) error {
	return setMark(w.stopMark(), stopped)
}

func setMark(path string, set bool) error {
	if set {
		return files.WriteAtomic(path, nil, files.PrivateFile)
	}
	err := os.Remove(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
