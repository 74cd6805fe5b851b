package hookfile

import (
	"github.com/trace/trace/tracecore/files"
	"github.com/tidwall/gjson"
)

// MaxSize is the largest settings file that is read.
const MaxSize = 16 << 20

// Read returns the settings at path. They are empty when the file is missing
// or broken, which is how an agent sees them too.
func Read(path string) gjson.Result {
	data, _ := files.ReadLimited(path, MaxSize)
	standard, _ := Parse(data)
	return gjson.ParseBytes(standard)
}

// Installed reports whether settings hold a grouped hook of ours for the named agent.
func Installed(settings gjson.Result, name string) bool {
	for groups := range settings.Get("hooks").Values() {
		for command := range groups.Get("#.hooks.#.command|@flatten").Values() {
			if Runs(command.Str, name) {
				return true
			}
		}
	}
	return false
}
