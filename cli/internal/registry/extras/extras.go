// Package extras links the parts of providers that are too slow to load for a hook.
package extras

import (
	_ "github.com/trace/trace/provider-codex/zstd"      // compressed rollouts
	_ "github.com/trace/trace/provider-opencode/sqlite" // the databases of OpenCode and Kilo
)
