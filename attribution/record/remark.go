package record

import (
	"errors"
	"net/url"
	"strings"
)

// A remark stores the reason and the suspect of an unknown owner. Version 1
// takes no further key, but its readers skip a source that no range uses. So a
// remark is a source with no blob: its parent is the owner's index, and its path a URL query.

func (s wireSource) isRemark() bool { return s.Blob == "" }

// remarkOn gives false for an owner with nothing to remark.
func remarkOn(index int, owner Owner) (wireSource, bool) {
	query := url.Values{}
	for key, value := range remarkFields(&owner) {
		if *value != "" {
			query.Set(key, *value)
		}
	}
	return wireSource{Parent: index, Path: query.Encode()}, len(query) > 0
}

// applyTo ignores the keys that it does not know, which leaves room for later releases.
func (s wireSource) applyTo(owners []Owner) error {
	if !s.isRemark() || s.Parent < 0 {
		return nil
	}
	query, err := url.ParseQuery(s.Path)
	if err != nil || s.Parent >= len(owners) || owners[s.Parent].Kind != Unknown {
		return errors.New("a remark names no unknown owner")
	}
	for key, value := range remarkFields(&owners[s.Parent]) {
		*value = cleanName(query.Get(key))
	}
	if strings.Trim(string(owners[s.Parent].Reason), "abcdefghijklmnopqrstuvwxyz-") != "" {
		return errors.New("a reason is not valid")
	}
	return nil
}

func remarkFields(owner *Owner) map[string]*string {
	return map[string]*string{
		"reason":  (*string)(&owner.Reason),
		"session": &owner.Suspect.Session,
		"agent":   &owner.Suspect.Agent,
		"model":   &owner.Suspect.Model,
		"call":    &owner.Suspect.Call,
	}
}
