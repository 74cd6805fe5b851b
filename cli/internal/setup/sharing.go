package setup

import (
	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/tracecore/config"
)

// shareSettings turns a degree of sharing into the keys that a team commits.
func shareSettings(degree string) ([]install.Setting, error) {
	level := func(value config.Share) install.Setting {
		return install.Setting{Key: config.KeyShare, Value: string(value)}
	}
	noTotals := install.Setting{Key: config.KeyShareTotals}
	switch degree {
	case "none":
		return []install.Setting{{Key: config.KeyShare}, noTotals}, nil
	case string(config.ShareAttribution):
		return []install.Setting{level(config.ShareAttribution), noTotals}, nil
	case install.ShareTotals:
		return []install.Setting{level(config.ShareAttribution), {Key: config.KeyShareTotals, Value: true}}, nil
	case install.ShareConversation, string(config.ShareEvidence):
		return []install.Setting{level(config.ShareEvidence)}, nil
	}
	return nil, console.Usagef("--share takes attribution, totals, conversation, evidence or none, not %q", degree)
}
