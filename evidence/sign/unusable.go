package sign

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// UnusableSigners names each entry that [ParseAllowedSigners] leaves out, with its line and the reason.
func UnusableSigners(data []byte) (reasons []string) {
	for i, line := range strings.Split(string(plainText(data)), "\n") {
		if err := whyUnusable(strings.TrimSpace(line)); err != nil {
			reasons = append(reasons, fmt.Sprintf("line %d: %v", i+1, err))
		}
	}
	return reasons
}

func whyUnusable(line string) error {
	if line == "" || line[0] == '#' {
		return nil
	}
	entry, err := parseSigner(line)
	switch {
	case err != nil:
		return nil // ParseAllowedSigners reports that.
	case slices.ContainsFunc(entry.options, func(option string) bool { return strings.EqualFold(option, "cert-authority") }):
		return errors.New("a certificate authority is not supported")
	case !entry.allowed:
		return errors.New(`its namespaces allow neither "git" nor "trace"`)
	}
	return supported(entry.key.public)
}
