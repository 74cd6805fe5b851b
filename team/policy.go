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
	// RequireHuman holds the paths that take only human lines, so no unknown ones either.
	RequireHuman []string    `yaml:"requireHuman"`
	Exempt       []Exemption `yaml:"exempt"`
}

// Exemption lets an author's commits add lines to some paths without a record. Anyone can type an author's name.
type Exemption struct {
	// Author is a name, an address, or both as git log prints them.
	Author string   `yaml:"author"`
	Paths  []string `yaml:"paths"`
}

// parsePolicy refuses what it does not understand, since a skipped rule would let everything pass.
func parsePolicy(data []byte) (Policy, error) {
	var p Policy
	decoder := yaml.NewDecoder(bytes.NewReader(files.TrimBOM(data)))
	decoder.KnownFields(true)
	if err := decoder.Decode(&p); err != nil && !errors.Is(err, io.EOF) {
		text := strings.NewReplacer("yaml: ", "", "unmarshal errors:\n  ", "", "not found in type team.Policy", "is not a rule", "not found in type team.Exemption", "is not author or paths",
			"into []team.Exemption", "as a list of author and paths", "into team.Exemption", "as an author with paths", "\n  ", "; ",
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
	patterns := slices.Concat(p.Agents, p.Models, p.NoAI, p.RequireHuman)
	for i, exemption := range p.Exempt {
		if strings.TrimSpace(exemption.Author) == "" || len(exemption.Paths) == 0 {
			return fmt.Errorf(`exemption %d needs an author and paths, such as {author: "dependabot[bot]", paths: [go.mod]}`, i+1)
		}
		patterns = append(patterns, exemption.Paths...)
	}
	for _, pattern := range patterns {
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

// paths are patterns as in .gitignore: a folder covers all in it, and a name without a slash counts at any depth.
type paths []string

func (p paths) hold(file string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		pattern = strings.TrimSuffix(pattern, "/")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
		return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
	})
}

// exempts takes an author's name literally, since a bot's has brackets. The gate's own rules are never exempt.
func (p Policy) exempts(name, email, file string) bool {
	if file == SignersFile || strings.HasPrefix(file, strings.TrimSuffix(PolicyFile, "yml")) {
		return false
	}
	return slices.ContainsFunc(p.Exempt, func(e Exemption) bool {
		isAuthor := func(text string) bool { return strings.EqualFold(strings.TrimSpace(e.Author), text) }
		return slices.ContainsFunc([]string{name, email, name + " <" + email + ">"}, isAuthor) && paths(e.Paths).hold(file)
	})
}
