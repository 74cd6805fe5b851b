package team

import (
	"fmt"
	"slices"
)

// Level says whether a finding fails its commit.
type Level string

// The levels.
const (
	Error   Level = "error"
	Warning Level = "warning"
)

// Finding is one thing that the gate has to say of a commit.
type Finding struct {
	Level Level  `json:"level"`
	Cause string `json:"cause"`
	// Remedy is the way out, or "" where none is needed.
	Remedy string `json:"remedy,omitempty"`
	// Path and Line, where they are set, are a place in that commit's version of a file.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
}

// String gives the cause and then the remedy.
func (f Finding) String() string {
	if f.Remedy == "" {
		return f.Cause
	}
	return f.Cause + ": " + f.Remedy
}

func failure(remedy, format string, args ...any) Finding {
	return Finding{Level: Error, Cause: fmt.Sprintf(format, args...), Remedy: remedy}
}

func warning(format string, args ...any) Finding {
	return Finding{Level: Warning, Cause: fmt.Sprintf(format, args...)}
}

func (f Finding) at(lines run) Finding {
	f.Path = lines.path
	f.Line = lines.start
	return f
}

// add leaves out a finding that the commit has already.
func (c *Commit) add(findings ...Finding) {
	for _, finding := range findings {
		if slices.ContainsFunc(c.Findings, func(known Finding) bool { return known.Cause == finding.Cause }) {
			continue
		}
		c.Findings = append(c.Findings, finding)
		if finding.Level == Error {
			c.Problems = append(c.Problems, finding.String())
		}
	}
}

// Ways out.
const (
	wholeHistoryHint = "fetch the whole history, without --filter or --depth"
	rewriteHint      = "rewrite the commit without those lines, or land a change to " + PolicyFile + " first"
)

func resendHint(commit string) string { return fmt.Sprintf("trace sync --resend %.12s^!", commit) }

func vouchHint(as, commit string) string { return fmt.Sprintf("trace vouch --as %s %.12s", as, commit) }
