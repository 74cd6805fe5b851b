package claude

import (
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/hookfile"
)

// managedDir is where an administrator puts the settings that no user can override.
func managedDir() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/ClaudeCode"
	case "windows":
		return `C:\Program Files\ClaudeCode`
	}
	return "/etc/claude-code"
}

// managedProblems names the managed settings in dir that keep our hooks from running.
func managedProblems(dir string) []agent.Problem {
	additions, _ := filepath.Glob(filepath.Join(dir, "managed-settings.d", "*.json"))
	setIn := map[string]string{}
	installed := false
	for _, path := range append([]string{filepath.Join(dir, "managed-settings.json")}, additions...) {
		settings := hookfile.Read(path)
		installed = installed || hookfile.Installed(settings, name)
		// The last file that sets a key decides.
		for _, key := range []string{"disableAllHooks", "allowManagedHooksOnly"} {
			if value := settings.Get(key); value.Bool() {
				setIn[key] = path
			} else if value.Exists() {
				delete(setIn, key)
			}
		}
	}
	if path := setIn["disableAllHooks"]; path != "" {
		return []agent.Problem{{
			Cause: fmt.Sprintf("%s sets disableAllHooks, so Claude Code runs no hook.", path),
			Fix:   "Ask your administrator to remove it.",
		}}
	}
	if path := setIn["allowManagedHooksOnly"]; path != "" && !installed {
		return []agent.Problem{{
			Cause: fmt.Sprintf("%s sets allowManagedHooksOnly, so Claude Code ignores Trace's hooks.", path),
			Fix:   "Ask your administrator to copy them there from " + sharedSettings + ".",
		}}
	}
	return nil
}
