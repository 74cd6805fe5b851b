// Package rules runs gitleaks' rules only where they can match. A rule is
// compiled when its keyword is first seen, and tried at that offset alone;
// gitleaks' detector then judges each candidate.
package rules

import (
	"crypto/sha256"
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/zricethezav/gitleaks/v8/config"

	"github.com/trace/trace/redact/internal/keyword"
	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
)

//go:embed extra.toml
var extraConfig string

// betterKeywords start every match of their rule, which gitleaks' do not, and spare a scan of the whole text.
var betterKeywords = map[string][]string{
	"lob-api-key":                     {"lob"},
	"lob-pub-api-key":                 {"lob"},
	"gocardless-api-token":            {"gocardless"},
	"airtable-personnal-access-token": {"pat"},
	"openai-api-key":                  {"sk-"},
}

var builtIn = sync.OnceValue(func() []*Rule {
	stock := mustParse(config.DefaultConfig)
	extra := mustParse(extraConfig)
	global := sync.OnceValue(func() []*config.Allowlist { return compileAll(stock.Allowlists) })
	var all []*Rule
	for i, spec := range slices.Concat(stock.Rules, extra.Rules) {
		if better, ok := betterKeywords[spec.ID]; ok {
			spec.Keywords = better
		}
		rank := span.Issuer
		if i >= len(stock.Rules) || spec.ID == genericID || strings.HasPrefix(spec.ID, "curl-") {
			rank = span.Generic
		}
		if spec.applies() {
			all = append(all, newRule(spec, rank, global))
		}
	}
	return all
})

func mustParse(text string) file {
	f, err := parse(text)
	if err != nil {
		panic("built-in rules: " + err.Error())
	}
	return f
}

func compileAll(specs []allowSpec) []*config.Allowlist {
	var lists []*config.Allowlist
	for _, spec := range specs {
		if list := spec.compile(); list != nil {
			lists = append(lists, list)
		}
	}
	return lists
}

// applies leaves out rules for certain files, as gitleaks does for text with no path.
func (s ruleSpec) applies() bool { return s.Regex != "" && s.Path == "" && !s.SkipReport }

// Set is the built-in rules with a user's.
type Set struct {
	Rules      []*Rule
	allowlists []targeted
}

type targeted struct {
	*config.Allowlist
	rules []string
}

// NewSet adds custom rules to the built-in ones. It replaces none, whatever their ids.
func NewSet(custom Custom) *Set {
	set := &Set{Rules: slices.Clone(builtIn())}
	for _, spec := range custom.rules {
		if spec.applies() {
			set.Rules = append(set.Rules, newRule(spec, span.Issuer, nil))
		}
	}
	for _, spec := range custom.allowlists {
		if list := spec.compile(); list != nil {
			entry := targeted{Allowlist: list}
			for _, id := range spec.TargetRules {
				entry.rules = append(entry.rules, span.CleanRule(id))
			}
			set.allowlists = append(set.allowlists, entry)
		}
	}
	return set
}

// Digest identifies the set that NewSet builds.
func (c Custom) Digest() [sha256.Size]byte {
	return sha256.Sum256([]byte(config.DefaultConfig + extraConfig + c.source))
}

// Allows reports whether the user's allowlists exempt a finding in text.
func (s *Set) Allows(text string, found span.Span) bool {
	return slices.ContainsFunc(s.allowlists, func(list targeted) bool {
		return (list.rules == nil || slices.Contains(list.rules, found.Rule)) && allows(list.Allowlist, text, found)
	})
}

// allows applies an allowlist to a span. The match is taken to start with the name before the secret.
func allows(list *config.Allowlist, text string, found span.Span) bool {
	secret := text[found.Start:found.End]
	target := secret
	switch list.RegexTarget {
	case "line":
		start, end := shape.Line(text, found.Start, found.End, maxLineContext)
		target = text[start:end]
	case "match":
		start, _ := shape.Line(text, found.Start, found.End, maxNameLength)
		target = text[start:found.End]
	}
	matched := list.RegexAllowed(target)
	stopped, _ := list.ContainsStopWord(secret)
	if list.MatchCondition == config.AllowlistMatchAnd {
		return (matched || len(list.Regexes) == 0) && (stopped || len(list.StopWords) == 0)
	}
	return matched || stopped
}

// indexable returns the keywords in lower case, or nil if the rule must run on every text.
func indexable(keywords []string) []string {
	var lower []string
	for _, word := range keywords {
		if len(word) < keyword.MinLength || strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII }) {
			return nil
		}
		lower = append(lower, strings.ToLower(word))
	}
	return lower
}
