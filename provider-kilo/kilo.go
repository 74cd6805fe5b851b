// Package kilo is the Trace provider for the Kilo CLI.
//
// Kilo is a fork of OpenCode 1.x, so [New] returns OpenCode's provider under
// Kilo's names, with all its optional interfaces.
package kilo

import (
	opencode "github.com/trace/trace/provider-opencode"
	"github.com/trace/trace/tracecore/agent"
)

// New returns the provider for Kilo.
func New() agent.Provider {
	return opencode.NewFork(opencode.Fork{
		Name:     "kilo",
		Title:    "Kilo",
		Programs: []string{"kilo", "kilocode"},
		Packages: []string{"@kilocode/cli"},
		Markers:  []string{".kilo", ".kilocode", "kilo.json", "kilo.jsonc", ".config/kilo"},
	})
}
