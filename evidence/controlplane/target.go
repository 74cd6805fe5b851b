package controlplane

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/trace/trace/tracecore/config"
)

// Target is where an attestation goes.
type Target struct {
	Organization string `json:"organization,omitempty"`
	Project      string `json:"project"`
	Version      string `json:"project_version,omitempty"` // "" is the latest
	Workflow     string `json:"workflow"`
	Contract     string `json:"contract,omitempty"`
}

// TargetOf returns the target that a configuration names.
func TargetOf(c config.Config) Target {
	return Target{Organization: c.Organization, Project: c.Project, Version: c.ProjectVersion, Workflow: cmp.Or(c.Workflow, "ai-coding-session"), Contract: c.Contract}
}

// Check refuses the names that the control plane would refuse. The CLI would
// also take a contract that is a path or URL, and replace the workflow's with it.
func (t Target) Check() error {
	for _, field := range [][2]string{{"project", t.Project}, {"contract", t.Contract}} {
		kind := field[0]
		name := field[1]
		if name != "" && !isLabel(name) {
			return fmt.Errorf("%q is no name of a Chainloop %s: give --%[2]s at most %d lower-case letters, digits and inner hyphens", name, kind, longestLabel)
		}
	}
	return nil
}

const longestLabel = 63

// isLabel reports whether a name is a label of RFC 1123 in lower case.
func isLabel(name string) bool {
	return len(name) <= longestLabel && strings.Trim(name, "-") == name && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}
