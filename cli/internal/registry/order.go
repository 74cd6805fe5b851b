package registry

import (
	"slices"

	"github.com/trace/trace/tracecore/agent"
)

// InOrder lists each agent once, in the registry's order.
func InOrder(providers []agent.Provider) []agent.Provider {
	return slices.DeleteFunc(All(), func(known agent.Provider) bool {
		return !slices.ContainsFunc(providers, func(p agent.Provider) bool { return p.Info().Name == known.Info().Name })
	})
}
