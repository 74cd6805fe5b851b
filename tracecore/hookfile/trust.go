package hookfile

import (
	"path/filepath"

	"github.com/trace/trace/tracecore/files"
)

// TrustsFolder reads a file that maps folders to levels of trust, in which the longest entry that covers dir decides.
func TrustsFolder(file, dir string) bool {
	var longest, verdict string
	for rule, level := range Read(file).All() {
		covered := rule.Str
		if level.Str == "TRUST_PARENT" {
			covered = filepath.Dir(covered)
		}
		_, inside := files.Within(files.Resolve(covered), files.Resolve(dir))
		if inside && len(rule.Str) > len(longest) {
			longest = rule.Str
			verdict = level.Str
		}
	}
	return verdict == "TRUST_FOLDER" || verdict == "TRUST_PARENT"
}
