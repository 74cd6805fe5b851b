package native

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
)

// Abs returns a path that an agent gave, cleaned and joined to dir if it is relative. "" stays "".
func Abs(dir, path string) string {
	path = files.FromGitBash(path)
	switch {
	case path == "":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// SkillDir returns the folder of a skill's definition file, and "" for any other path.
func SkillDir(path string) string {
	if filepath.Base(path) != "SKILL.md" {
		return ""
	}
	return filepath.Dir(path)
}

// Existing returns the sources that are regular files now.
func Existing(sources ...agent.Source) []agent.Source {
	return slices.DeleteFunc(slices.Clone(sources), func(source agent.Source) bool {
		info, err := os.Stat(source.Path)
		return err != nil || !info.Mode().IsRegular()
	})
}

// Find returns the source with a name.
func Find(sources []agent.Source, name string) (agent.Source, bool) {
	if i := slices.IndexFunc(sources, func(s agent.Source) bool { return s.Name == name }); i >= 0 {
		return sources[i], true
	}
	return agent.Source{}, false
}

// Named returns the sources whose names have a prefix and a suffix, sorted by name.
func Named(sources []agent.Source, prefix, suffix string) []agent.Source {
	named := slices.DeleteFunc(slices.Clone(sources), func(s agent.Source) bool {
		return !strings.HasPrefix(s.Name, prefix) || !strings.HasSuffix(s.Name, suffix)
	})
	slices.SortFunc(named, func(a, b agent.Source) int { return strings.Compare(a.Name, b.Name) })
	return named
}

// Files collects the paths for [agent.Summary.Files]. The zero value is empty.
type Files struct {
	seen map[string]bool
}

// Add notes the absolute ones among paths.
func (f *Files) Add(paths ...string) {
	for _, path := range paths {
		if filepath.IsAbs(path) && !f.seen[path] {
			if f.seen == nil {
				f.seen = map[string]bool{}
			}
			f.seen[strings.Clone(path)] = true
		}
	}
}

// Sorted returns each path once.
func (f *Files) Sorted() []string {
	return slices.Sorted(maps.Keys(f.seen))
}

// Touched returns the files that a call reads or leaves written, if it succeeds.
func Touched(call agent.Call) []string {
	var paths []string
	if call.Kind == agent.ReadCall && call.Canonical == "Read" && call.Path != "" {
		paths = append(paths, strings.Clone(call.Path))
	}
	for _, edit := range call.Edits {
		switch {
		case edit.MoveTo != "":
			paths = append(paths, strings.Clone(edit.MoveTo))
		case !edit.Delete:
			paths = append(paths, strings.Clone(edit.Path))
		}
	}
	return paths
}

// FindSkill returns the first of the folders that holds a skill's definition, or "".
func FindSkill(dirs ...string) string {
	for _, dir := range dirs {
		if _, err := os.Stat(filepath.Join(dir, "SKILL.md")); err == nil && filepath.IsAbs(dir) {
			return dir
		}
	}
	return ""
}
