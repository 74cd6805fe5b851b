// Package settings reads the environment and config.json.
package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/files"
)

// Paths are the person's own locations. They are "" when the environment names no home.
type Paths struct {
	Data     string
	Manifest string
	Config   string
	ScanRoot string
}

// Locate finds the paths. A relative one is taken from dir.
func Locate(env tracecore.Env, dir string) Paths {
	named := func(variable string) string {
		path := env.Get(variable)
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	data := cmp.Or(named("LESSONS_DATA_DIR"),
		Under(env.Get("XDG_DATA_HOME"), "trace", "lessons"), Under(env.Home(), ".local", "share", "trace", "lessons"))
	return Paths{
		Data:     data,
		Manifest: cmp.Or(named("LESSONS_MANIFEST_PATH"), Under(data, "lesson-manifest.json")),
		Config:   cmp.Or(named("LESSONS_CONFIG_PATH"), Under(data, "config.json")),
		ScanRoot: cmp.Or(named("LESSONS_SCAN_PATH"), Under(ClaudeHome(env), "projects")),
	}
}

// ClaudeHome returns Claude Code's own folder, or "".
func ClaudeHome(env tracecore.Env) string {
	return cmp.Or(env.Get("CLAUDE_CONFIG_DIR"), Under(env.Home(), ".claude"))
}

// Under joins a path, and returns "" for a base of "", so that nothing lands in the working directory.
func Under(base string, elem ...string) string {
	if base == "" {
		return ""
	}
	return filepath.Join(append([]string{base}, elem...)...)
}

// Config holds the limits that a manifest carries.
type Config struct {
	BudgetBytes   int     `json:"injectionBudgetBytes"`
	MaxLessons    int     `json:"maxLessonsPerInjection"`
	MinConfidence float64 `json:"minConfidence"`
	MinPriority   int     `json:"minPriority"`
	// Reinjection has no effect here. The manifest format has it.
	Reinjection int `json:"compactionReinjectionThreshold"`
}

// Defaults returns the limits that hold when nothing is set.
func Defaults() Config {
	return Config{BudgetBytes: 4096, MaxLessons: 3, MinConfidence: 0.5, MinPriority: 1, Reinjection: 7}
}

// WithFile overrides the limits that a config file sets. The file need not exist.
func (c Config) WithFile(path string) (Config, error) {
	data, err := files.ReadLimited(path, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	if err == nil {
		err = json.Unmarshal(files.TrimBOM(data), &c)
	}
	if err != nil {
		return c, fmt.Errorf("%s: %w: mend or delete the file", path, err)
	}
	return c, nil
}

// WithEnv overrides the limits that the environment sets.
func (c Config) WithEnv(env tracecore.Env) Config {
	c.BudgetBytes = Number(env, "LESSONS_INJECTION_BUDGET_BYTES", c.BudgetBytes)
	c.MaxLessons = Number(env, "LESSONS_MAX_LESSONS_PER_INJECTION", c.MaxLessons)
	c.MinConfidence = Number(env, "LESSONS_MIN_CONFIDENCE", c.MinConfidence)
	c.MinPriority = Number(env, "LESSONS_MIN_PRIORITY", c.MinPriority)
	return c
}

// Number reads a variable, and falls back on anything but a plausible number.
func Number[T int | float64](env tracecore.Env, name string, fallback T) T {
	if value, err := strconv.ParseFloat(strings.TrimSpace(env.Get(name)), 64); err == nil && value >= 0 && value < 1<<31 {
		return T(value)
	}
	return fallback
}
