package objects

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/journal"
)

// Text reads a blob, or says why its content is excluded. The blob "" is empty.
func (s *Store) Text(ctx context.Context, blob string) (data []byte, excluded string, err error) {
	if blob == "" {
		return nil, "", nil
	}
	data, err = s.Object(ctx, blob, journal.MaxContent)
	switch {
	case errors.Is(err, ErrTooLarge):
		return nil, record.Oversized, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, record.Missing, nil
	case IsBinary(data):
		return nil, record.Binary, nil
	}
	return data, "", err
}

// IsBinary uses git's test, and also knows a pointer to content in Git LFS.
func IsBinary(data []byte) bool {
	return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0 || bytes.HasPrefix(data, []byte("version https://git-lfs."))
}

// Excluded says why a path is excluded, going by its name and the tree's .gitattributes files, or "".
func (s *Store) Excluded(ctx context.Context, tree, file string) string {
	if isLockfile(path.Base(file)) {
		return record.Lockfile
	}
	const mostKept = 1 << 16
	at := place{cmp.Or(s.sameAttributes[tree], tree), file}
	reason, known := s.excluded[at]
	if known {
		return reason
	}
	lacked := s.lacked
	reason = s.excludedByAttributes(ctx, at.tree, file)
	if len(s.excluded) == mostKept {
		clear(s.excluded)
	}
	if s.lacked == lacked {
		s.excluded[at] = reason
	}
	return reason
}

func (s *Store) excludedByAttributes(ctx context.Context, tree, file string) string {
	set := map[string]bool{}
	for rest, more := file, true; more && tree != ""; {
		for _, r := range s.attributeRules(ctx, tree) {
			if r.matches(rest) {
				set[r.attribute] = r.value
			}
		}
		var dir string
		dir, rest, more = strings.Cut(rest, "/")
		if more {
			tree, _ = s.child(ctx, tree, dir, true) // A missing tree holds no rules.
		}
	}
	switch {
	case set["linguist-generated"]:
		return record.Generated
	case set["binary"] || set["filter"]:
		return record.Binary
	}
	return ""
}

func isLockfile(name string) bool {
	switch name {
	case "go.sum", "go.work.sum", "npm-shrinkwrap.json", "package-lock.json", "pnpm-lock.yaml", "shrinkwrap.yaml",
		"bun.lockb", "Package.resolved", "Cartfile.resolved", "pylock.toml", "conda-lock.yml", "Manifest.toml":
		return true
	}
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".json"), ".hcl")
	return strings.HasSuffix(name, ".lock") || strings.HasSuffix(name, ".lockfile")
}

// rule is one attribute of one line of a .gitattributes file.
type rule struct {
	pattern, attribute string
	value              bool
}

func (s *Store) attributeRules(ctx context.Context, tree string) []rule {
	rules, ok := s.rules[tree]
	if ok {
		return rules
	}
	if blob, _ := s.child(ctx, tree, ".gitattributes", false); blob != "" {
		rules, ok = s.rules[blob]
		if !ok {
			data, _, _ := s.Text(ctx, blob)
			rules = parseRules(data)
			s.rules[blob] = rules
		}
	}
	s.rules[tree] = rules
	return rules
}

func parseRules(data []byte) []rule {
	var rules []rule
	for line := range strings.Lines(string(files.TrimBOM(data))) {
		line = strings.TrimSpace(line)
		words := strings.Fields(line)
		if quoted, err := strconv.QuotedPrefix(line); err == nil && line[0] == '"' {
			pattern, _ := strconv.Unquote(quoted)
			words = append([]string{pattern}, strings.Fields(line[len(quoted):])...)
		}
		if len(words) < 2 || line[0] == '#' {
			continue
		}
		for _, word := range words[1:] {
			name, value, _ := strings.Cut(strings.TrimLeft(word, "-!"), "=")
			on := word[0] != '-' && word[0] != '!' && value != "false"
			switch name {
			case "linguist-generated", "binary":
				rules = append(rules, rule{words[0], name, on})
			case "filter":
				rules = append(rules, rule{words[0], name, value == "lfs"})
			}
		}
	}
	return rules
}

func (r rule) matches(file string) bool {
	pattern := strings.ReplaceAll(r.pattern, "[!", "[^")
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	parts := strings.Split(file, "/")
	// reached[n] says that the pattern so far can match the first n parts.
	reached := make([]bool, len(parts)+1)
	reached[0] = true
	if strings.HasSuffix(pattern, "/**") {
		pattern += "/*"
	}
	for glob := range strings.SplitSeq(strings.TrimPrefix(pattern, "/"), "/") {
		next := make([]bool, len(reached))
		for n := range reached {
			if glob == "**" {
				next[n] = reached[n] || (n > 0 && next[n-1])
			} else if n > 0 && reached[n-1] {
				next[n], _ = path.Match(glob, parts[n-1])
			}
		}
		reached = next
	}
	return reached[len(parts)]
}
