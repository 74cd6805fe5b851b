package rules

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"

	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
)

const (
	genericID      = "generic-api-key"
	maxNameLength  = 50
	maxLineContext = 512
	// maxAttempt bounds what one keyword can cost when the rule does not match.
	maxAttempt = 64 << 10
	// longMatch is the length from which a rejected match is not tried again from within.
	longMatch = 256
)

// Rule is one gitleaks rule. It is safe for concurrent use.
type Rule struct {
	// Keywords are in lower case. Without any, the rule runs on every text.
	Keywords []string

	spec   ruleSpec
	id     string
	rank   span.Rank
	custom bool
	// named rules take a secret that is assigned to a name; bounded rules start a word.
	named, bounded bool
	matcher        func() matcher
	judge          func() judge
}

type matcher struct {
	pattern  *regexp.Regexp
	anchored bool
}

type judge struct {
	detector *detect.Detector
	// byLine holds the allowlists that need more text than the detector gets.
	byLine []*config.Allowlist
}

// newRule builds a rule. A custom rule has no global allowlists, and runs exactly as it is written.
func newRule(spec ruleSpec, rank span.Rank, global func() []*config.Allowlist) *Rule {
	r := &Rule{Keywords: indexable(spec.Keywords), spec: spec, id: span.CleanRule(spec.ID), rank: rank, custom: global == nil}
	if r.custom {
		r.matcher = sync.OnceValue(func() matcher { return matcher{pattern: regexp.MustCompile(spec.Regex)} })
		return r
	}
	r.named = strings.Contains(spec.Regex, namePrefix)
	r.bounded = strings.HasPrefix(strings.TrimPrefix(spec.Regex, "(?i)"), `\b`)
	r.matcher = sync.OnceValue(func() matcher {
		core := strings.ReplaceAll(widen(spec.Regex), namePrefix, "")
		// A wildcard would make each attempt run to the end of the line.
		if !strings.Contains(core, ".*") && startsWithKeyword(core, r.Keywords) {
			return matcher{regexp.MustCompile(`^(?:` + core + `)`), true}
		}
		return matcher{pattern: regexp.MustCompile(core)}
	})
	r.judge = sync.OnceValue(func() judge { return newJudge(spec, global()) })
	return r
}

func newJudge(spec ruleSpec, global []*config.Allowlist) judge {
	var j judge
	// Entropy stays with us: gitleaks sums it in map order, so its verdict at the threshold can vary.
	rule := config.Rule{RuleID: spec.ID, Regex: regexp.MustCompile(widen(spec.Regex)), SecretGroup: spec.SecretGroup}
	for _, list := range compileAll(spec.Allowlists) {
		if list.RegexTarget == "line" {
			j.byLine = append(j.byLine, list)
		} else {
			rule.Allowlists = append(rule.Allowlists, list)
		}
	}
	j.detector = detect.NewDetector(config.Config{Rules: map[string]config.Rule{spec.ID: rule}, Allowlists: global})
	j.detector.IgnoreGitleaksAllow = true
	return j
}

// Find appends the secrets that a keyword at the offset leads to. Keywords before resume need no call.
func (r *Rule) Find(found []span.Span, text string, at int) (_ []span.Span, resume int) {
	if (r.id == genericID && !assignmentFollows(text, at)) || (r.bounded && r.startsInWord(text, at)) {
		return found, at
	}
	m := r.matcher()
	if !m.anchored {
		return r.findAround(found, m.pattern, text, at)
	}
	match := m.pattern.FindStringSubmatchIndex(text[at:min(len(text), at+maxAttempt)])
	if match != nil && match[1] == maxAttempt {
		match = m.pattern.FindStringSubmatchIndex(text[at:])
	}
	if match == nil {
		return found, at
	}
	shift(match, at)
	if secret, ok := r.accept(text, match); ok {
		return append(found, secret), secret.End
	}
	return found, max(at, match[1]-longMatch)
}

// findAround serves a rule whose matches need not start at a keyword.
func (r *Rule) findAround(found []span.Span, pattern *regexp.Regexp, text string, at int) (_ []span.Span, resume int) {
	const before, served, after = 600, 1 << 10, 2 << 10
	start, end, resume := max(0, at-before), min(len(text), at+served+after), at+served
	// Their keyword need not be near the secret.
	if r.custom || r.id == "facebook-access-token" {
		start = 0
		end = len(text)
		resume = len(text)
	}
	if flags := curlFlags[r.id]; flags != nil && !slices.ContainsFunc(flags, func(flag string) bool { return strings.Contains(text[at:end], flag) }) {
		return found, resume
	}
	for _, match := range pattern.FindAllStringSubmatchIndex(text[start:end], -1) {
		shift(match, start)
		if secret, ok := r.accept(text, match); ok {
			found = append(found, secret)
		}
	}
	return found, resume
}

// curlFlags holds what the slow curl rules cannot match without.
var curlFlags = map[string][]string{"curl-auth-header": {"-H", "--header"}, "curl-auth-user": {"-u"}}

func shift(match []int, by int) {
	for i := range match {
		if match[i] >= 0 {
			match[i] += by
		}
	}
}

func (r *Rule) startsInWord(text string, at int) bool {
	return shape.Alnum.At(text, at-1) && (curlFlags[r.id] != nil || r.matcher().anchored)
}

// assignmentFollows is a cheap condition that every match of the generic rule meets: an operator, then a long value.
func assignmentFollows(text string, at int) bool {
	const maxName, minValue = 34, 10
	end := min(len(text), at+maxName)
	for at < end && ((shape.Name|shape.Blank).At(text, at) || shape.OneOf(text, at, "'\"\r\n\f")) {
		at++
	}
	if !shape.OneOf(text, at, "=>:|?,") {
		return false
	}
	// The value may itself start with an equals sign, so count those too.
	length := 0
	for end = min(len(text), at+2*minValue); at < end && length < minValue; at++ {
		switch {
		case (shape.Name | shape.PlusSlash | shape.Equals).At(text, at):
			length++
		case shape.OneOf(text, at, ">:|?,`'\" \t\r\n\f"):
			length = 0
		default:
			return false
		}
	}
	return length == minValue
}

// accept judges a match, given as offsets of its groups, and returns its secret.
func (r *Rule) accept(text string, match []int) (span.Span, bool) {
	secret := r.secretOf(match)
	if secret.Start >= secret.End || (r.spec.Entropy != 0 && entropy(text[secret.Start:secret.End]) < r.spec.Entropy+1e-9) {
		return secret, false
	}
	if r.custom {
		return secret, true
	}
	start := match[0]
	if r.named {
		start = shape.Name.Start(text, start, maxNameLength)
	}
	if r.harmless(text, start, secret) {
		return secret, false
	}
	j := r.judge()
	if len(j.detector.DetectString(text[start:match[1]])) == 0 ||
		slices.ContainsFunc(j.byLine, func(list *config.Allowlist) bool { return allows(list, text, secret) }) {
		return secret, false
	}
	switch r.id {
	case "jwt-base64", "microsoft-teams-webhook": // their first group is only a fragment
		secret.Start = match[0]
		secret.End = match[0] + len(strings.TrimRight(text[match[0]:match[1]], "\r\n"))
	case "curl-auth-user":
		if quoted := text[secret.Start:secret.End]; shape.OneOf(quoted, 0, `"'`) && strings.IndexByte(quoted[1:], quoted[0]) == len(quoted)-2 {
			secret.Start++
			secret.End--
		}
	}
	// Issuers lengthen their tokens, and a rule of fixed length would leave the tail.
	if shape.Alnum.At(text, secret.End-1) {
		secret.End = shape.Alnum.End(text, secret.End)
	}
	return secret, true
}

func (r *Rule) secretOf(match []int) span.Span {
	group := r.spec.SecretGroup
	for i := 1; group == 0 && 2*i < len(match); i++ {
		if match[2*i] < match[2*i+1] {
			group = i
		}
	}
	return span.Span{Start: match[2*group], End: match[2*group+1], Rule: r.id, Rank: r.rank}
}

// harmless holds back the broadest rules from hashes, ids and code.
func (r *Rule) harmless(text string, start int, secret span.Span) bool {
	lead := text[start:secret.Start]
	value := text[secret.Start:secret.End]
	// Where only our wider ending matched, code such as f(key, sha256.New) is the likelier reading.
	unlikely := !shape.OneOf(text, secret.End, "`'\" \t\r\n\f;\\") && !shape.Random(value)
	switch r.id {
	case genericID:
		return unlikely || (shape.Letter | shape.Underscore | shape.Dot | shape.Dash).All(value) || shape.Checksum(lead, value) ||
			(shape.UUID(value) && shape.KindOf(lead) == shape.Ordinary) || (shape.Hex.All(value) && shape.NamesHash(lead))
	case "vault-service-token":
		return unlikely
	case "square-access-token": // its prefix is common in the base64 of binary data
		return shape.PlusSlash.At(text, start-1) && shape.PlusSlash.At(text, secret.End)
	case "sourcegraph-access-token": // its oldest format is that of a commit id
		from, to := shape.Line(text, secret.Start, secret.End, maxLineContext)
		line := strings.ToLower(text[from:to])
		return shape.Hex.All(value) && !strings.Contains(line, "sgp_") && (!strings.Contains(line, "sourcegraph") || strings.Contains(line, "/sourcegraph/"))
	}
	return false
}

// entropy is Shannon's, in bits per byte.
func entropy(value string) float64 {
	var counts [256]int32
	for i := range len(value) {
		counts[value[i]]++
	}
	sum := 0.0
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(value))
			sum -= share * math.Log2(share)
		}
	}
	return sum
}
