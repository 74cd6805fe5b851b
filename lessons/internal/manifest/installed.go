package manifest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/settings"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/files"
)

// Installed returns the test of descriptors for a person and, if root is not "", a checkout.
func Installed(env tracecore.Env, root string) func(lesson.Descriptor) bool {
	claude := settings.ClaudeHome(env)
	plugins := sync.OnceValue(func() []string {
		return keys("plugins", settings.Under(claude, "plugins", "installed_plugins.json"))
	})
	servers := sync.OnceValue(func() []string {
		return keys("mcpServers", settings.Under(env.Home(), ".claude.json"), settings.Under(claude, "settings.json"), settings.Under(root, ".mcp.json"))
	})
	return func(d lesson.Descriptor) bool {
		switch d.Type {
		case lesson.Issue:
			return d.Status == "fixed"
		case lesson.MCPServer:
			return slices.Contains(servers(), d.Name)
		case lesson.Plugin:
			return slices.ContainsFunc(plugins(), func(key string) bool { return key == d.Name || strings.HasPrefix(key, d.Name+"@") })
		case lesson.Skill:
			homes := []string{claude, settings.Under(env.Home(), ".agents"), settings.Under(root, ".claude"), settings.Under(root, ".agents")}
			return filepath.IsLocal(d.Name) && slices.ContainsFunc(homes, func(home string) bool {
				_, err := os.Stat(settings.Under(home, "skills", d.Name))
				return err == nil
			})
		}
		return false
	}
}

// keys lists the keys of one top-level object in each JSON file that can be read.
func keys(object string, paths ...string) []string {
	var names []string
	for _, path := range paths {
		var top, members map[string]json.RawMessage
		data, _ := files.ReadLimited(path, maxSize)
		if json.Unmarshal(files.TrimBOM(data), &top) == nil && json.Unmarshal(top[object], &members) == nil {
			for name := range members {
				names = append(names, name)
			}
		}
	}
	return names
}
