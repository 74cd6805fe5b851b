// Package authorship holds the in-toto statements that a member of a team signs.
package authorship

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

const (
	statementType = "https://in-toto.io/Statement/v1"
	predicateType = "https://github.com/trace/trace/authorship/v1"
	commitDigest  = "gitCommit"
)

type statement struct {
	Type          string    `json:"_type"`
	Subject       []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     struct {
		Records map[string]string `json:"records"`
	} `json:"predicate"`
}

type subject struct {
	Name   string            `json:"name"`
	Digest map[string]string `json:"digest"`
}

// Digest is how a statement names a record.
func Digest(record []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(record)) }

// Encode returns the statement for records, which are given by commit.
func Encode(records map[string][]byte) ([]byte, error) {
	s := statement{Type: statementType, PredicateType: predicateType}
	s.Predicate.Records = map[string]string{}
	for _, commit := range slices.Sorted(maps.Keys(records)) {
		s.Subject = append(s.Subject, subject{Name: "git.commit." + commit, Digest: map[string]string{commitDigest: commit}})
		s.Predicate.Records[commit] = Digest(records[commit])
	}
	return json.Marshal(s)
}

// Parse returns the digest of each subject's record, by commit.
func Parse(data []byte) (map[string]string, error) {
	var s statement
	if err := json.Unmarshal(data, &s); err != nil {
		return nil, err
	}
	if s.Type != statementType || s.PredicateType != predicateType {
		return nil, errors.New("it is not an authorship statement that this release reads")
	}
	records := map[string]string{}
	for _, named := range s.Subject {
		commit := named.Digest[commitDigest]
		records[commit] = s.Predicate.Records[commit]
		if records[commit] == "" {
			return nil, fmt.Errorf("it gives no record for the commit %.64q", commit)
		}
	}
	return records, nil
}

// Claimed reads an envelope without checking its signature. It serves only to say why a commit fails.
func Claimed(envelope []byte) (map[string]string, error) {
	payload, err := Payload(envelope)
	if err != nil {
		return nil, err
	}
	return Parse(payload)
}
