package config

import (
	"errors"
	"strings"
)

// KeyShareRefs names the place of the shared refs on the remote.
const KeyShareRefs = "traceShareRefs"

// CheckShareRefs refuses a place whose refs could be someone else's: a
// committed file must not steer a forced push at the team's own branches.
func CheckShareRefs(prefix string) error {
	parts := strings.Split(strings.TrimSuffix(prefix, "/"), "/")
	valid := parts[0] == "refs" && parts[len(parts)-1] == "trace" && parts[1] != "tags" && parts[1] != "notes"
	for _, part := range parts {
		valid = valid && part != "" && strings.Trim(strings.ToLower(part), "abcdefghijklmnopqrstuvwxyz0123456789_-") == ""
	}
	if !valid {
		return errors.New("must start with refs/ and end in /trace, outside tags and notes, as refs/heads/trace does")
	}
	return nil
}

func (c *Config) setShareRefs(prefix string) error {
	c.ShareRefs = strings.TrimSuffix(prefix, "/")
	return CheckShareRefs(prefix)
}
