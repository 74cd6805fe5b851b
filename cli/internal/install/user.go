package install

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// User returns the stand-in for a workspace that has the user's own config.
func User(env tracecore.Env) (workspace.Workspace, error) {
	dir := workspace.UserDir(env)
	if dir == "" || !filepath.IsAbs(env.Home()) {
		return workspace.Workspace{}, errors.New("there is no home folder for your settings: set HOME")
	}
	return workspace.Outside(env.Home(), dir, env).Under(workspace.Global)
}

// userFile is an agent's own settings file. It follows any link, since people keep such files in other folders.
type userFile struct {
	agent.SettingsFile
	dir, name string
}

func userFileOf(provider agent.Provider, options agent.Options, env tracecore.Env) (userFile, bool) {
	configurer, ok := provider.(agent.UserConfigurer)
	if !ok {
		return userFile{}, false
	}
	dir, file := configurer.UserSettings(options, env)
	path := files.Resolve(filepath.Join(dir, file.Path))
	return userFile{file, filepath.Dir(path), filepath.Base(path)}, filepath.IsAbs(dir)
}

// content is nil unless the file holds our hooks.
func (f userFile) content() []byte {
	_, content, _ := read(f.dir, f.name)
	if !bytes.Contains(content, []byte(hookMarker)) {
		return nil
	}
	return content
}

// InstalledForUser returns the agents whose own settings hold our hooks.
func InstalledForUser(env tracecore.Env, providers []agent.Provider) []agent.Provider {
	return slices.DeleteFunc(slices.Clone(providers), func(provider agent.Provider) bool {
		file, ok := userFileOf(provider, agent.Options{}, env)
		return !ok || file.content() == nil
	})
}

// UnreadableForUser lists the agent's own settings file if it holds our hooks in a form that the agent cannot parse.
func UnreadableForUser(env tracecore.Env, provider agent.Provider) []string {
	file, ok := userFileOf(provider, agent.Options{}, env)
	if !ok || file.Readable == nil || file.content() == nil || file.Readable(file.content()) {
		return nil
	}
	return []string{filepath.Join(file.dir, file.name)}
}

// AddUserSettings plans to put our hooks into the agents' own settings.
func (p *Plan) AddUserSettings(providers []agent.Provider, options agent.Options) error {
	var err error
	for _, provider := range providers {
		if file, ok := userFileOf(provider, options, p.workspace.Env); ok {
			err = errors.Join(err, p.add(file.dir, file.name, file.Add))
		}
	}
	return err
}

// LeaveOut plans to add folders to those that the user's config does not cover.
func (p *Plan) LeaveOut(dirs []string) error {
	path := files.Resolve(workspace.LeftOutFile(p.workspace.Env))
	return p.add(filepath.Dir(path), filepath.Base(path), func(content []byte) ([]byte, error) {
		for _, dir := range dirs {
			if slices.Contains(strings.Split(string(toLF(content)), "\n"), dir) {
				continue
			}
			if len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
				dir = "\n" + dir
			}
			content = slices.Concat(content, []byte(dir+"\n"))
		}
		return content, nil
	})
}

// BeginTerm plans to tell a new global set-up from any earlier one, so that each clone sees the gap between them.
func (p *Plan) BeginTerm(now time.Time) error {
	env := p.workspace.Env
	if workspace.HasGlobal(env) {
		return nil
	}
	path := files.Resolve(workspace.TermFile(env))
	return p.add(filepath.Dir(path), filepath.Base(path), func([]byte) ([]byte, error) { return []byte(now.UTC().Format(time.RFC3339Nano) + "\n"), nil })
}

// PlanUserRemoval plans to take out all that a global set-up has written.
func PlanUserRemoval(user workspace.Workspace, providers []agent.Provider) (*Plan, error) {
	plan := NewPlan(user)
	var err error
	for _, provider := range InstalledForUser(user.Env, providers) {
		file, _ := userFileOf(provider, agent.Options{}, user.Env)
		err = errors.Join(err, plan.remove(file.dir, file.name, hookMarker, file.Remove))
	}
	plan.delete(user.ConfigFile())
	plan.delete(workspace.TermFile(user.Env))
	plan.delete(workspace.LeftOutFile(user.Env))
	for i := range plan.edits {
		plan.edits[i].keep = files.Resolve(user.Root)
	}
	return plan, err
}

// delete plans to remove a file that is ours as a whole, if it is there.
func (p *Plan) delete(path string) {
	if _, err := os.Lstat(path); err == nil && !slices.Contains(p.Changed(), path) {
		delete(p.ledger.Files, path)
		p.edits = append(p.edits, edit{path: path, keep: filepath.Dir(path)})
	}
}

// RemoveUserState deletes the ledger of a global set-up, and the folders that it leaves empty.
func RemoveUserState(user workspace.Workspace) error {
	err := edit{path: NewPlan(user).ledgerPath(), keep: user.Root}.apply()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
