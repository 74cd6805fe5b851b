package mine

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/text"
	"github.com/trace/trace/tracecore/conversation"
)

// The sources of a candidate.
const (
	Tagged    = "structured"
	Heuristic = "heuristic"
	Rewritten = "rewrite"
)

const maxStored = 1500

// Candidate is a possible lesson.
type Candidate struct {
	Origin
	Source            string
	Tool, Trigger     string
	Problem, Solution string
	Tags              []string
	// ProjectOnly limits the lesson to the project in Dir.
	ProjectOnly bool

	Confidence  float64
	Priority    int
	NeedsReview bool
	Signals     Signals
}

// Signals are the words that gave a mistake away.
type Signals struct {
	Errors, Corrections []string
	UserCorrection      bool
}

// Hash identifies the content.
func (c Candidate) Hash() string { return lesson.HashOf(c.Problem, c.Solution, c.Trigger) }

// Rewrite is a person's change to lines that an agent wrote.
type Rewrite struct {
	Origin
	Path   string // relative to the project, with forward slashes
	Before string
	After  string // "" when the lines were removed
}

// Candidate offers a rewrite as a lesson, with both versions.
func (r Rewrite) Candidate() Candidate {
	c := Candidate{
		Origin: r.Origin, Source: Rewritten, Tool: "Edit,Write", Trigger: r.Path, ProjectOnly: true,
		Problem:  "A person rewrote the agent's lines in " + r.Path + "\n" + text.Fit(r.Before, maxText),
		Solution: "Write them as the person did:\n" + text.Fit(r.After, maxText),
		Tags:     []string{"origin:rewrite"}, Signals: Signals{UserCorrection: true},
	}
	if strings.TrimSpace(r.After) == "" {
		c.Problem = strings.Replace(c.Problem, "rewrote", "removed", 1)
		c.Solution = "Leave such lines out: the person took them away and put nothing in their place."
	}
	return scored(c)
}

func fromTag(t tag, origin Origin) Candidate {
	tools := text.List(t.tool)
	for i, tool := range tools {
		tools[i] = conversation.Tool(tool)
	}
	return scored(Candidate{
		Origin: origin, Source: Tagged, Tool: strings.Join(tools, ","), Trigger: strings.Trim(t.trigger, "`"),
		Problem: t.problem, Solution: t.solution, Tags: t.tags, ProjectOnly: strings.EqualFold(t.scope, "project"),
	})
}

func fromWindow(w window) Candidate {
	failure := w.turns[w.errorAt]
	return scored(Candidate{
		Origin: failure.Origin, Source: Heuristic, Tool: failure.Tool, Trigger: failure.Trigger,
		Problem: strings.TrimSpace(failure.Text), Solution: strings.TrimSpace(w.turns[w.correctionAt].Text),
		Tags:    inferTags(failure.Tool, failure.Trigger, w.errors),
		Signals: Signals{Errors: w.errors, Corrections: w.corrections, UserCorrection: w.userCorrection},
	})
}

func scored(c Candidate) Candidate {
	c.Confidence, c.Priority = confidence(c), priority(c)
	c.NeedsReview = c.Source != Tagged || c.Confidence < lesson.Trusted
	return c
}

func bonus(earned bool, points int) int {
	if earned {
		return points
	}
	return 0
}

func confidence(c Candidate) float64 {
	percent := 40 + bonus(c.Signals.UserCorrection, 15) + bonus(len(c.Signals.Errors) >= 2, 10) + bonus(len(c.Signals.Corrections) >= 2, 5)
	if c.Source == Tagged {
		percent = 60 + bonus(c.Tool != "" && c.Trigger != "" && len(c.Tags) > 0, 15) + bonus(strings.Contains(strings.Join(c.Tags, ""), ":"), 5)
	}
	return float64(percent) / 100
}

func priority(c Candidate) int {
	has := func(tag string) bool { return slices.Contains(c.Tags, tag) }
	silent := slices.ContainsFunc(c.Tags, func(tag string) bool { return strings.HasPrefix(tag, "severity:silent") })
	return 3 + bonus(has("severity:hang") || has("severity:timeout"), 1) + bonus(has("severity:data-loss") || silent, 1) + bonus(c.Signals.UserCorrection, 1)
}

func inferTags(tool, trigger string, errorWords []string) []string {
	var tags []string
	if words := text.CommandWords(trigger); tool == "Bash" && len(words) > 0 {
		tags = append(tags, "tool:"+path.Base(words[0]))
	}
	spaced := func(s string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return r < 'a' || r > 'z' }), " ") + " "
	}
	trigger, signals := spaced(trigger), spaced(strings.Join(errorWords, " "))
	for _, rule := range [][3]string{
		{"lang:python", trigger, "python,pip,pytest,django,flask"},
		{"lang:javascript", trigger, "node,npm,npx,yarn,pnpm"},
		{"lang:ruby", trigger, "ruby,gem,rake,bundle"},
		{"lang:go", trigger, "go build,go test,go run,go get"},
		{"lang:rust", trigger, "cargo,rustc"},
		{"severity:hang", signals, "hang,hangs,hanging,hanged,timeout"},
		{"severity:crash", signals, "oom,killed"},
	} {
		if slices.ContainsFunc(text.List(rule[2]), func(word string) bool { return strings.Contains(rule[1], " "+word+" ") }) {
			tags = append(tags, rule[0])
		}
	}
	return tags
}

// Redactor returns the texts without their secrets, in the same order.
type Redactor func(texts []string) ([]string, error)

// Redact returns candidates that are fit to store: free of secrets, and only
// then cut to length, since half a secret is no longer recognised.
func Redact(candidates []Candidate, redact Redactor) ([]Candidate, error) {
	if len(candidates) == 0 {
		return nil, nil
	}
	if redact == nil {
		return nil, errors.New("no redactor was given")
	}
	candidates = slices.Clone(candidates)
	var fields []*string
	for i := range candidates {
		c := &candidates[i]
		c.Tags = slices.Clone(c.Tags)
		fields = append(fields, &c.Tool, &c.Trigger, &c.Problem, &c.Solution)
		for j := range c.Tags {
			fields = append(fields, &c.Tags[j])
		}
		c.Signals.Corrections = slices.Clone(c.Signals.Corrections)
		for j := range c.Signals.Corrections {
			fields = append(fields, &c.Signals.Corrections[j])
		}
	}
	texts := make([]string, len(fields))
	for i, field := range fields {
		texts[i] = *field
	}
	clean, err := redact(texts)
	if err != nil {
		return nil, err
	}
	if len(clean) != len(texts) {
		return nil, fmt.Errorf("the redactor returned %d texts for %d", len(clean), len(texts))
	}
	for i, field := range fields {
		*field = text.First(strings.ToValidUTF8(clean[i], "\uFFFD"), maxStored)
	}
	return candidates, nil
}
