// Package plugin serves the agents that have a TypeScript plugin in place of
// hook settings.
//
// A provider's adapter turns the agent's events into payloads of one shared
// format, and imports bridge.ts to run the hook with them. [Plugin] joins the
// two into a single file, and [Decode] and [Encode] are the hook's side.
package plugin

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/hookfile"
)

//go:embed bridge.ts
var bridge string

// ContextLimit is our own cap on context: a plugin passes on text of any size.
const ContextLimit = 32 << 10

const (
	marker = "trace-managed plugin"
	header = "// " + marker + ": `trace init` rewrites this file and `trace uninstall` removes it.\n" +
		"// It reports the session to trace-hook, and does nothing where that is not installed.\n"
)

// Plugin is one agent's plugin.
type Plugin struct {
	Agent string
	// Adapter is TypeScript that imports bridge.ts on a single line.
	Adapter string
}

// File installs the plugin at path in a checkout. It finds trace-hook on PATH.
func (p Plugin) File(path string, options agent.Options) agent.SettingsFile {
	content := p.source([]string{"trace-hook", p.Agent}, options, false)
	return hookfile.Owned{Path: path, Marker: marker, Content: content}.File()
}

// WriteOneRun writes the copy for one wrapped run. A project's own copy stays silent beside it.
func (p Plugin) WriteOneRun(path string, request agent.LaunchRequest) error {
	return files.WriteAtomic(path, p.source(request.Hook, request.Options, true), files.PrivateFile)
}

func (p Plugin) source(command []string, options agent.Options, oneRun bool) []byte {
	argv, _ := json.Marshal(command) // Strings always encode.
	out := []byte(header)
	for line := range strings.Lines(strings.ReplaceAll(p.Adapter, "\r\n", "\n")) {
		if !strings.HasSuffix(line, "/bridge.ts\";\n") {
			out = append(out, line...)
			continue
		}
		// OpenCode takes every export for a plugin, so the bridge keeps none.
		for line := range strings.Lines(strings.ReplaceAll(bridge, "\r\n", "\n")) {
			line = strings.TrimPrefix(line, "export ")
			if strings.HasPrefix(line, "const settings:") {
				line = fmt.Sprintf("const settings: Settings = { command: %s, everyTool: %t, oneRun: %t };\n", argv, options.Lessons, oneRun)
			}
			out = append(out, line...)
		}
	}
	return out
}
