package install

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	excludeFile    = "info/exclude"
	excludeComment = "# trace: hooks for this clone only\n"
	hookMarker     = "trace-hook"
)

// Setting is one key of the config file. A nil value removes the key.
type Setting struct {
	Key   string
	Value any
}

// SetConfig plans to change keys of the config file.
func (p *Plan) SetConfig(settings []Setting) error {
	root, name := p.configFile()
	return p.add(root, name, func(content []byte) (_ []byte, err error) {
		for _, setting := range settings {
			content, err = config.Set(content, setting.Key, setting.Value)
			if err != nil {
				return nil, err
			}
		}
		_, err = config.Parse(content)
		return content, err
	})
}

// RemoveConfig plans to take out the keys that only Trace reads. Those that
// Chainloop reads too go only from a file that init opted in and that names no
// project, beside which a missing traceStorage would tell other clones to upload.
func (p *Plan) RemoveConfig() error {
	root, name := p.configFile()
	return p.remove(root, name, config.KeyVersion, func(content []byte) (_ []byte, err error) {
		keys := []string{config.KeyVersion, config.KeyShare, config.KeyShareTotals, config.KeyShareRefs, config.KeyLessons, config.KeySpecs}
		if p.workspace.Config.Project == "" && bytes.Contains(content, []byte(config.KeyVersion)) {
			keys = append(keys, config.KeyStorage, config.KeyPath, config.KeyRequired, config.KeyContract)
		}
		original := content
		for _, key := range keys {
			content, err = config.Set(content, key, nil)
			if err != nil {
				return nil, err
			}
		}
		if len(bytes.TrimSpace(content)) == 0 && len(content) < len(original) {
			return nil, nil
		}
		return content, nil
	})
}

func (p *Plan) configFile() (root, name string) {
	path := p.workspace.ConfigFile()
	return filepath.Dir(path), filepath.Base(path)
}

// AddSettings plans to put our hooks into the agents' files, and to keep the personal ones out of commits.
func (p *Plan) AddSettings(settings []agent.SettingsFile) error {
	for _, file := range settings {
		for _, root := range roots(p.workspace, file) {
			if err := p.add(root, file.Path, file.Add); err != nil {
				return err
			}
		}
	}
	patterns := excludePatterns(settings)
	if len(patterns) == 0 {
		return nil
	}
	return p.addLines(p.workspace.CommonDir, excludeFile, patterns...)
}

// RemoveSettings plans the reverse of AddSettings.
func (p *Plan) RemoveSettings(settings []agent.SettingsFile) error {
	for _, file := range settings {
		if err := p.removeHooks(file); err != nil {
			return err
		}
	}
	return p.removeExcludes(settings)
}

func (p *Plan) removeHooks(file agent.SettingsFile) error {
	for _, root := range roots(p.workspace, file) {
		if !mentionsUs(root, file) {
			continue // Not ours to judge, even if it does not parse.
		}
		if err := p.remove(root, file.Path, hookMarker, file.Remove); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) removeExcludes(settings []agent.SettingsFile) error {
	return p.remove(p.workspace.CommonDir, excludeFile, excludeComment, func(content []byte) ([]byte, error) {
		return append([]byte{}, withoutLines(content, excludePatterns(asPersonal(settings))...)...), nil
	})
}

func excludePatterns(settings []agent.SettingsFile) []string {
	var patterns []string
	for _, file := range settings {
		if file.Personal {
			patterns = append(patterns, excludePattern(file.Path))
		}
		if file.Personal && file.Companion != "" {
			patterns = append(patterns, excludePattern(file.Companion))
		}
	}
	return patterns
}

func excludePattern(path string) string { return excludeComment + "/" + path + "\n" }

// roots lists the checkouts in which a file must hold our hooks.
func roots(w workspace.Workspace, file agent.SettingsFile) []string {
	switch {
	case file.FromPrimary && file.Personal:
		return []string{w.Primary}
	case file.FromPrimary && w.Primary != w.Root:
		return []string{w.Root, w.Primary}
	}
	return []string{w.Root}
}

func mentionsUs(root string, file agent.SettingsFile) bool {
	_, content, _ := read(root, file.Path)
	return bytes.Contains(content, []byte(hookMarker))
}

// Unreadable lists the files that hold our hooks in a form that their agent cannot parse.
func Unreadable(w workspace.Workspace, provider agent.Provider) []string {
	var paths []string
	for _, file := range provider.Settings(agent.Options{}) {
		for _, root := range roots(w, file) {
			if path, content, _ := read(root, file.Path); file.Readable != nil && bytes.Contains(content, []byte(hookMarker)) && !file.Readable(content) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// Installed returns the agents whose committed settings in this checkout hold our hooks, or under a private set-up any settings.
func Installed(w workspace.Workspace, providers []agent.Provider) []agent.Provider {
	return slices.DeleteFunc(slices.Clone(providers), func(provider agent.Provider) bool {
		return !slices.ContainsFunc(provider.Settings(agent.Options{}), func(file agent.SettingsFile) bool {
			if w.SetUp == workspace.Private {
				return mentionsUs(roots(w, asPersonal([]agent.SettingsFile{file})[0])[0], file)
			}
			return !file.Personal && mentionsUs(w.Root, file)
		})
	})
}

// Found returns the agents that are on PATH or have left their files in the checkout or the home folder.
func Found(w workspace.Workspace, providers []agent.Provider) []agent.Provider {
	onPath := func(program string) bool {
		_, err := w.Env.LookPath(program)
		return err == nil
	}
	exists := func(marker string) bool {
		return slices.ContainsFunc([]string{w.Root, w.Env.Home()}, func(dir string) bool {
			_, err := os.Lstat(filepath.Join(dir, filepath.FromSlash(marker)))
			return dir != "" && err == nil
		})
	}
	return slices.DeleteFunc(slices.Clone(providers), func(provider agent.Provider) bool {
		info := provider.Info()
		return !slices.ContainsFunc(info.Programs, onPath) && !slices.ContainsFunc(info.Markers, exists)
	})
}

// SettingsOf lists the agents' files.
func SettingsOf(providers []agent.Provider, options agent.Options) []agent.SettingsFile {
	var settings []agent.SettingsFile
	for _, provider := range providers {
		settings = append(settings, provider.Settings(options)...)
	}
	return settings
}

// Titles joins the agents' names for a message.
func Titles(providers []agent.Provider) string {
	var titles []string
	for _, provider := range providers {
		titles = append(titles, provider.Info().Title)
	}
	return strings.Join(titles, ", ")
}
