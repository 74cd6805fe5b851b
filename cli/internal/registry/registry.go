// Package registry lists the agents that Trace supports.
package registry

import (
	"fmt"
	"strings"

	claude "github.com/trace/trace/provider-claude"
	codex "github.com/trace/trace/provider-codex"
	copilot "github.com/trace/trace/provider-copilot"
	cursor "github.com/trace/trace/provider-cursor"
	gemini "github.com/trace/trace/provider-gemini"
	kilo "github.com/trace/trace/provider-kilo"
	opencode "github.com/trace/trace/provider-opencode"
	pi "github.com/trace/trace/provider-pi"
	qwen "github.com/trace/trace/provider-qwen"
	"github.com/trace/trace/tracecore/agent"
)

// All returns every provider. Adding an agent adds one line here.
func All() []agent.Provider {
	return []agent.Provider{
		claude.New(),
		cursor.New(),
		opencode.New(),
		codex.New(),
		gemini.New(),
		pi.New(),
		copilot.New(),
		kilo.New(),
		qwen.New(),
	}
}

// Find returns the provider with a name, such as "claude-code".
func Find(name string) (agent.Provider, error) {
	var names []string
	for _, provider := range All() {
		if provider.Info().Name == name {
			return provider, nil
		}
		names = append(names, provider.Info().Name)
	}
	return nil, fmt.Errorf("unknown agent %q: use one of %s", name, strings.Join(names, ", "))
}
