package registry

import (
	"fmt"
	"time"

	"github.com/trace/trace/cli/internal/neutral"
	"github.com/trace/trace/tracecore/agent"
)

// Recorded returns the provider that reads a recorded session. An agent without one of its own sent neutral events.
func Recorded(name string) (agent.Provider, error) {
	provider, err := Find(name)
	if err != nil && neutral.IsName(name) {
		return neutral.New(name), nil
	}
	return provider, err
}

// Sender returns the provider for a neutral event, or why the event is refused.
func Sender(payload []byte, now time.Time) (agent.Provider, error) {
	provider, err := neutral.Sender(payload, now)
	if err != nil {
		return nil, err
	}
	name := provider.Info().Name
	if _, err := Find(name); err == nil {
		return nil, fmt.Errorf(`"agent" is %q, which has hooks of its own: choose another name, or use trace init`, name)
	}
	return provider, nil
}
