package tracecore

import (
	"runtime/debug"
	"strings"
)

// version is set by the linker in release archives.
var version string

// Version returns the release of the running tool, or "dev" for a plain source build.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "dev"
}
