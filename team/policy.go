package team

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/trace/trace/tracecore/files"
)

const policyVersion = 1

// Policy is what a repository asks beyond a signed record for each commit. The zero value asks nothing more.
type Policy struct {
	Version int `yaml:"version"`
	// Agents and Models are the allowed names, with * and ?. Nil allows any, and an empty list none.
	Agents          []string `yaml:"agents"`
	Models          []string `yaml:"models"`
	RequireEvidence bool     `yaml:"requireEvidence"`
	// NoAI holds the paths that take no AI lines, written as in .gitignore.
	NoAI []string `yaml:"noAI"`
}

// ParsePolicy refuses what it does not understand, since a skipped rule would let everything pass.
func ParsePolicy(data []byte) (Policy, error) {
	var p Policy
	decoder := yaml.NewDecoder(bytes.NewReader(files.TrimBOM(data)))
	decoder.KnownFields(true)
	if err := decoder.Decode(&p); err != nil && !errors.Is(err, io.EOF) {
		text := strings.NewReplacer("yaml: ", "", "unmarshal errors:\n  ", "", "not found in type team.Policy", "is not a rule", "\n  ", "; ",
			"cannot unmarshal !!str", "cannot use the text", "cannot unmarshal !!", "cannot use the ",
			"into int", "as a number", "into bool", "as true or false", "into []string", "as a list", "into string", "as a name", "into team.Policy", "as the rules").Replace(err.Error())
		return Policy{}, fmt.Errorf(`%s (write plain YAML, one rule a line, such as noAI: ["*.tf", crypto/])`, text)
	}
	var more any
	if err := decoder.Decode(&more); more != nil || (err != nil && !errors.Is(err, io.EOF)) {
		return Policy{}, errors.New("it holds more than one YAML document: remove the line of dashes")
	}
	return p, p.validate()
}

func (p Policy) validate() error {
	if p.Version > policyVersion {
		return fmt.Errorf("it has version %d, and this release reads up to %d: upgrade Trace", p.Version, policyVersion)
	}
	for _, pattern := range slices.Concat(p.Agents, p.Models, p.NoAI) {
		unsupported := pattern == "" || strings.HasPrefix(pattern, "!") || strings.Contains(pattern, `\`)
		if unsupported || !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%q is not a pattern: use names, forward slashes, * and **", pattern)
		}
	}
	return nil
}

func allows(patterns []string, name string) bool {
	return patterns == nil || slices.ContainsFunc(patterns, func(pattern string) bool {
		// A gateway puts its own name before the model's.
		return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(pattern, path.Base(name))
	})
}

// bars reads patterns as .gitignore does: a folder covers all in it, and a name without a slash counts at any depth.
func (p Policy) bars(file string) bool {
	return slices.ContainsFunc(p.NoAI, func(pattern string) bool {
		pattern = strings.TrimSuffix(pattern, "/")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
		return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
	})
}
