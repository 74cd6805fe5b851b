package opencode

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/plugin"
)

const pluginFile = "plugins/trace.ts"

// Fork describes a program that has the plugins, tools and exports of OpenCode 1.x.
type Fork struct {
	// Name is the agent's name and its executable. It also names its folders
	// and, in capitals, starts its variables.
	Name     string
	Title    string
	Programs []string
	Packages []string // as a runner such as npx takes them
	Markers  []string

	second bool // the program may be OpenCode 2
}

// NewFork returns the provider for a fork.
func NewFork(fork Fork) agent.Provider { return provider{fork} }

func (p provider) variable(suffix string) string { return strings.ToUpper(p.Name) + "_" + suffix }

// plugin marks the shell with the fork's own variables, so that its commands are not taken for OpenCode's.
func (p provider) plugin() plugin.Plugin {
	return plugin.Plugin{Agent: p.Name, Adapter: strings.ReplaceAll(adapter, "TRACE_OPENCODE_", "TRACE_"+p.variable(""))}
}

func (p provider) isPackage(word string) bool {
	return slices.ContainsFunc(p.Packages, func(name string) bool {
		return strings.HasPrefix(word, name) || filepath.Base(word) == name
	})
}
