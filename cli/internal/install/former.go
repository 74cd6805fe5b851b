package install

import (
	"bytes"
	"slices"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/hookfile"
	"github.com/trace/trace/tracecore/workspace"
)

// The first release's hook commands run only in a POSIX shell. Only init
// replaces them, since they are committed. Until then a personal file must
// hold the same ones: an agent runs two different commands both.

// Expected returns a provider's settings with the hook command that the checkout has committed.
// It also reports whether that is one of the first release.
func Expected(w workspace.Workspace, provider agent.Provider) (settings []agent.SettingsFile, former bool) {
	settings = provider.Settings(agent.Options{Lessons: w.Config.Lessons})
	name := provider.Info().Name
	current, _ := agent.Marshal(hookfile.Portable(name))
	for _, command := range []string{hookfile.Command(name), hookMarker + " " + name} {
		old, _ := agent.Marshal(command)
		if slices.ContainsFunc(settings, func(file agent.SettingsFile) bool { return wouldReplace(w, file, old) }) {
			return withCommand(settings, current, old), true
		}
	}
	return settings, false
}

func wouldReplace(w workspace.Workspace, file agent.SettingsFile, command []byte) bool {
	_, content, _ := read(roots(w, file)[0], file.Path)
	if file.Personal || !bytes.Contains(content, command) {
		return false
	}
	fresh, _ := file.Add(nil)
	return !bytes.Contains(fresh, command)
}

func withCommand(settings []agent.SettingsFile, current, old []byte) []agent.SettingsFile {
	for i, file := range settings {
		settings[i].Add = func(content []byte) ([]byte, error) {
			content, err := file.Add(bytes.ReplaceAll(content, old, current))
			return bytes.ReplaceAll(content, current, old), err
		}
	}
	return settings
}
