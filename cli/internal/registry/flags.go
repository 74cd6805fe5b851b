package registry

import (
	"github.com/spf13/pflag"

	"github.com/trace/trace/tracecore/agent"
)

// Flags declares one flag for each agent, and returns a function that lists the chosen ones.
func Flags(flags *pflag.FlagSet, verb string) func() []agent.Provider {
	providers := All()
	chosen := make([]bool, len(providers))
	for i, provider := range providers {
		flags.BoolVar(&chosen[i], provider.Info().Flag, false, verb+" "+provider.Info().Title)
	}
	return func() (list []agent.Provider) {
		for i, provider := range providers {
			if chosen[i] {
				list = append(list, provider)
			}
		}
		return list
	}
}
