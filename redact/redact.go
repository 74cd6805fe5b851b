// Package redact takes secrets out of text, JSON and JSON Lines.
//
// Build a [Redactor] with [New], once. Call [Redactor.String] or [Redactor.JSON]
// for a value in memory, and [Redactor.Copy] for a file or a pipe. Do not pass
// JSON to String: a placeholder could then take the place of a quote.
//
// Each secret becomes [CHAINLOOP_TRACE_REDACTED:rule-id], and every other byte
// stays. The same input gives the same output, and a second pass changes
// nothing. The API is stable; what is found grows from release to release.
package redact

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/trace/trace/redact/internal/jsonscan"
	"github.com/trace/trace/redact/internal/rules"
	"github.com/trace/trace/redact/internal/scan"
	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
)

const repositoryRules = ".gitleaks.toml"

// Options add to the built-in rules. The zero value uses those alone.
type Options struct {
	// Repository is the root of a checkout. Its .gitleaks.toml, if it has one,
	// adds rules. Nothing outside it is read.
	Repository string
	// RulesFile is a gitleaks configuration to read instead. It can extend
	// files of the repository if it lies there, and else of its own folder.
	RulesFile string
	// UnsafeAllowlists applies the configuration's allowlists. Whoever can
	// change that file can then let any secret through.
	UnsafeAllowlists bool
}

// Finding says where a secret was. It never holds the secret.
type Finding struct {
	Rule string `json:"rule"`
	// Line is the line of the input on which the secret starts, from 1.
	Line int `json:"line"`
	// Start and End are the byte offsets of the secret in the input. End is exclusive.
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// Redactor removes secrets. It is safe for concurrent use.
type Redactor struct {
	custom  rules.Custom
	scanner func() *scan.Scanner
}

// New returns a redactor. It fails only for a configuration that it cannot read.
// Rules are compiled when a text first needs them.
func New(options Options) (*Redactor, error) {
	custom, err := options.load()
	if err != nil {
		return nil, fmt.Errorf("cannot load the redaction rules (mend or remove the file): %w", err)
	}
	return &Redactor{custom: custom, scanner: sync.OnceValue(func() *scan.Scanner { return scan.New(custom) })}, nil
}

func (o Options) load() (rules.Custom, error) {
	if o.RulesFile != "" {
		path, pathErr := filepath.Abs(o.RulesFile)
		root, rootErr := filepath.Abs(o.Repository)
		if err := errors.Join(pathErr, rootErr); err != nil {
			return rules.Custom{}, err
		}
		if name, err := filepath.Rel(root, path); o.Repository != "" && err == nil && filepath.IsLocal(name) {
			return rules.Load(root, name, o.UnsafeAllowlists)
		}
		return rules.Load(filepath.Dir(path), filepath.Base(path), o.UnsafeAllowlists)
	}
	if o.Repository == "" {
		return rules.Custom{}, nil
	}
	if _, err := os.Lstat(filepath.Join(o.Repository, repositoryRules)); errors.Is(err, fs.ErrNotExist) {
		return rules.Custom{}, nil
	}
	return rules.Load(o.Repository, repositoryRules, o.UnsafeAllowlists)
}

// String redacts plain text.
func (r *Redactor) String(text string) (string, []Finding) {
	return replace(text, r.scanner().Text(text))
}

// Bytes redacts plain text into a new slice.
func (r *Redactor) Bytes(text []byte) ([]byte, []Finding) {
	out, findings := r.String(string(text))
	return []byte(out), findings
}

// JSON redacts the keys and values of a JSON text, which stays valid. Malformed JSON is scanned as text.
func (r *Redactor) JSON(value []byte) ([]byte, []Finding) {
	text := string(value)
	out, findings := replace(text, r.findJSON(text, jsonscan.Walker{}))
	return []byte(out), findings
}

func replace(text string, found []span.Span) (string, []Finding) {
	merged := span.Merge(found)
	var findings []Finding
	new(position).advance(text, merged, func(f Finding) { findings = append(findings, f) })
	return span.Replace(text, merged), findings
}

// findJSON scans text as JSON if it can, and else as plain text.
func (r *Redactor) findJSON(text string, walker jsonscan.Walker) []span.Span {
	walker.Find = r.findInValue
	if found, ok := walker.Walk(text); ok {
		return found
	}
	return r.scanner().Text(text)
}

func (r *Redactor) findInValue(v jsonscan.Value) []span.Span {
	const maxToken = 1024
	// Under a name such as "password", all of a string is secret, whatever it holds.
	if found, ok := v.Nested(r.findInValue); ok && !slices.Contains([]shape.Kind{shape.Password, shape.Secret}, shape.KindOf(v.Name)) {
		return found
	}
	if !v.Opaque {
		return r.scanner().Value(v.Name, v.Text)
	}
	if len(v.Text) > maxToken {
		return nil
	}
	// Chance matches inside opaque data do not count, but a token that was put in its place does.
	return slices.DeleteFunc(r.scanner().Text(v.Text), func(s span.Span) bool { return s.End-s.Start < len(v.Text) })
}

// Placeholder returns the text that takes the place of a secret which a rule found.
func Placeholder(rule string) string { return span.Span{Rule: rule}.Placeholder() }
