package rules

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

const (
	maxFileSize    = 4 << 20
	maxExtendDepth = 4
)

// file is a gitleaks configuration. gitleaks' own loader compiles every rule
// at once, keeps global state, panics on a bad pattern and follows any path.
type file struct {
	Extend     struct{ Path string }
	Rules      []ruleSpec
	Allowlist  *allowSpec
	Allowlists []allowSpec
}

type ruleSpec struct {
	ID, Regex, Path string
	SecretGroup     int
	Entropy         float64
	Keywords        []string
	SkipReport      bool
	Allowlist       *allowSpec
	Allowlists      []allowSpec
}

type allowSpec struct {
	Condition, RegexTarget                          string
	Commits, Paths, Regexes, StopWords, TargetRules []string
}

func parse(text string) (file, error) {
	var f file
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return f, errors.New("the file is UTF-16: save it as UTF-8")
	}
	if err := toml.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &f); err != nil {
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := located.Position()
			return f, fmt.Errorf("line %d: %w", line, err)
		}
		return f, err
	}
	if f.Allowlist != nil {
		f.Allowlists = append(f.Allowlists, *f.Allowlist)
	}
	for i, rule := range f.Rules {
		if rule.Allowlist != nil {
			f.Rules[i].Allowlists = append(rule.Allowlists, *rule.Allowlist)
		}
	}
	return f, nil
}

// check finds what would fail later, when the rules are compiled on first use.
func (f file) check(withAllowlists bool) error {
	allowlists := slices.Clone(f.Allowlists)
	for i, rule := range f.Rules {
		if strings.TrimSpace(rule.ID) == "" {
			return fmt.Errorf("rule %d has no id", i+1)
		}
		pattern, err := regexp.Compile(rule.Regex)
		if err != nil {
			return fmt.Errorf("rule %q: %w", rule.ID, err)
		}
		if rule.Regex != "" && (rule.SecretGroup < 0 || rule.SecretGroup > pattern.NumSubexp()) {
			return fmt.Errorf("rule %q: its regex has no group %d", rule.ID, rule.SecretGroup)
		}
		allowlists = append(allowlists, rule.Allowlists...)
	}
	for _, list := range allowlists {
		for _, pattern := range list.Regexes {
			if _, err := regexp.Compile(pattern); err != nil && withAllowlists {
				return fmt.Errorf("allowlist: %w", err)
			}
		}
	}
	return nil
}

// compile returns the allowlist, or nil if it needs a path or a commit, which plain text does not have.
func (a allowSpec) compile() *config.Allowlist {
	list := &config.Allowlist{RegexTarget: a.RegexTarget}
	if strings.EqualFold(a.Condition, "and") || a.Condition == "&&" {
		if len(a.Paths)+len(a.Commits) > 0 {
			return nil
		}
		list.MatchCondition = config.AllowlistMatchAnd
	}
	for _, pattern := range a.Regexes {
		list.Regexes = append(list.Regexes, regexp.MustCompile(pattern))
	}
	for _, word := range a.StopWords {
		list.StopWords = append(list.StopWords, strings.ToLower(word))
	}
	if len(list.Regexes)+len(list.StopWords) == 0 {
		return nil
	}
	return list
}

// Custom is what a user's configuration adds.
type Custom struct {
	rules []ruleSpec
	// allowlists hold for built-in rules too.
	allowlists []allowSpec
	// source is all that the result depends on.
	source string
}

// Load reads the configuration called name in dir, and those it extends. It reads nothing outside dir.
func Load(dir, name string, withAllowlists bool) (Custom, error) {
	custom := Custom{source: fmt.Sprint(withAllowlists)}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return custom, err
	}
	defer root.Close()
	for seen := []string{}; name != ""; {
		if slices.Contains(seen, name) || len(seen) > maxExtendDepth {
			return custom, fmt.Errorf("%q: [extend] goes in a circle or more than %d files deep", name, maxExtendDepth)
		}
		seen = append(seen, name)
		text, err := read(root, name)
		if err != nil {
			return custom, fmt.Errorf("%q must be a regular file inside %s: %w", name, dir, err)
		}
		f, err := parse(text)
		if err == nil {
			err = f.check(withAllowlists)
		}
		if err != nil {
			return custom, fmt.Errorf("%q: %w", filepath.Join(dir, name), err)
		}
		custom.add(f, withAllowlists)
		custom.source += "\x00" + text
		name = filepath.FromSlash(f.Extend.Path)
	}
	return custom, nil
}

func (c *Custom) add(f file, withAllowlists bool) {
	for _, rule := range f.Rules {
		if withAllowlists {
			for _, list := range rule.Allowlists {
				list.TargetRules = []string{rule.ID}
				c.allowlists = append(c.allowlists, list)
			}
		}
		rule.Allowlists = nil
		c.rules = append(c.rules, rule)
	}
	if withAllowlists {
		c.allowlists = append(c.allowlists, f.Allowlists...)
	}
}

func read(root *os.Root, name string) (string, error) {
	// Opening a named pipe would block.
	info, err := root.Stat(name)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return "", fmt.Errorf("it is a special file, or larger than %d MiB", maxFileSize>>20)
	}
	f, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxFileSize))
	return string(text), err
}
