package verify

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/team"
)

// outcome is a result as it is to be told.
type outcome struct {
	team.Result
	// warnOnly means that a failure stops nothing.
	warnOnly bool
}

var formats = map[string]func(console.Console, outcome) error{
	"text": printText, "json": printJSON, "github": printGitHub, "gitlab": printGitLab, "markdown": printMarkdown,
}

func (o outcome) tally() string {
	failed := 0
	for _, commit := range o.Commits {
		if commit.Status == team.Failed {
			failed++
		}
	}
	text := fmt.Sprintf("%s checked, %d failed.", console.Count(len(o.Commits), "commit"), failed)
	if o.warnOnly && failed > 0 {
		text += " With --warn, that stops nothing."
	}
	return text
}

func (o outcome) stops(finding team.Finding) bool { return finding.Level == team.Error && !o.warnOnly }

func oneLine(text string) string { return strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(text) }

func printJSON(c console.Console, o outcome) error { return json.NewEncoder(c.Stdout).Encode(o.Result) }

func printText(c console.Console, o outcome) error {
	for _, commit := range o.Commits {
		line := fmt.Sprintf("%-8s %.12s %s", commit.Status, commit.ID, commit.Subject)
		if commit.Status != team.Failed && commit.Signer != "" {
			line += " (" + commit.Signer + ")"
		}
		if commit.Status != team.Vouched && len(commit.VouchedBy) > 0 {
			line += " (vouched for by " + strings.Join(commit.VouchedBy, ", ") + ")"
		}
		c.Print("%s", line)
		for _, problem := range commit.Problems {
			c.Print("         - %s", oneLine(problem))
		}
	}
	c.Print("%s", o.tally())
	return nil
}

// printGitHub writes the workflow commands that become annotations. It prints no subject, which could hold a command.
func printGitHub(c console.Console, o outcome) error {
	message := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	for _, commit := range o.Commits {
		for _, finding := range commit.Findings {
			level := team.Warning
			if o.stops(finding) {
				level = team.Error
			}
			place := ""
			if finding.Path != "" {
				place = fmt.Sprintf(",file=%s,line=%d", property.Replace(finding.Path), max(finding.Line, 1))
			}
			c.Print("::%s title=Trace %.12s%s::%s", level, commit.ID, place, message.Replace(finding.String()))
		}
	}
	c.Print("%s", o.tally())
	return nil
}

// printGitLab writes a code quality report, which a merge request shows beside its diff.
func printGitLab(c console.Console, o outcome) error {
	type object = map[string]any
	issues := []object{}
	for _, commit := range o.Commits {
		for _, finding := range commit.Findings {
			severity := "minor"
			if o.stops(finding) {
				severity = "blocker"
			}
			issues = append(issues, object{
				"description": fmt.Sprintf("commit %.12s: %s", commit.ID, finding), "check_name": "trace-verify", "severity": severity,
				"fingerprint": fmt.Sprintf("%x", sha256.Sum256([]byte(commit.ID+finding.Cause))),
				"location":    object{"path": cmp.Or(finding.Path, team.SignersFile), "lines": object{"begin": max(finding.Line, 1)}},
			})
		}
	}
	return json.NewEncoder(c.Stdout).Encode(issues)
}

func printMarkdown(c console.Console, o outcome) error {
	c.Print("### Trace gate\n\n%s\n\n| Commit | Status | Signer | Findings |\n|---|---|---|---|", o.tally())
	for _, commit := range o.Commits {
		var findings []string
		for _, finding := range commit.Findings {
			findings = append(findings, cell(finding.String()))
		}
		c.Print("| %.12s %s | %s | %s | %s |", commit.ID, cell(commit.Subject), commit.Status, cell(commit.Signer), strings.Join(findings, "<br>"))
	}
	return nil
}

// cell makes text a code span, in which nothing is a link, a mention or markup.
func cell(text string) string {
	if text == "" {
		return ""
	}
	return "`" + strings.NewReplacer("`", "'", `\|`, `\ \|`, "|", `\|`).Replace(oneLine(text)) + "`"
}
