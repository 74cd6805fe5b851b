package authorship

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Each has a type of its own, so that no release can take it for an observed record's statement.
const (
	vouchType  = "https://github.com/trace/trace/vouch/v1"
	forgetType = "https://github.com/trace/trace/forget/v1"
)

// Vouch is a person's word on commits that were not observed.
type Vouch struct {
	// As is the owner, as the person wrote it.
	As    string `json:"as"`
	Model string `json:"model,omitempty"`
	// By and Time are what the signer claims. Of two vouches for a commit, the later counts.
	By   string    `json:"by,omitempty"`
	Time time.Time `json:"time"`
	// Records holds the [Digest] of each commit's vouched record.
	Records map[string]string `json:"records"`
}

type typed[P any] struct {
	Type          string    `json:"_type"`
	Subject       []subject `json:"subject"`
	PredicateType string    `json:"predicateType"`
	Predicate     P         `json:"predicate"`
}

func parse[P any](data []byte, predicateType string) (P, error) {
	var s typed[P]
	err := json.Unmarshal(data, &s)
	if err == nil && (s.Type != statementType || s.PredicateType != predicateType) {
		err = errors.New("it is not a statement that this release reads")
	}
	return s.Predicate, err
}

// Encode returns the in-toto statement.
func (v Vouch) Encode() ([]byte, error) {
	s := typed[Vouch]{Type: statementType, PredicateType: vouchType, Predicate: v}
	for _, commit := range slices.Sorted(maps.Keys(v.Records)) {
		s.Subject = append(s.Subject, subject{Name: "git.commit." + commit, Digest: map[string]string{commitDigest: commit}})
	}
	return json.Marshal(s)
}

// ParseVouch reads a statement.
func ParseVouch(data []byte) (Vouch, error) { return parse[Vouch](data, vouchType) }

type forgetting struct {
	Session string `json:"session"`
}

// EncodeForget returns the statement that a session's text was removed on purpose.
func EncodeForget(session string) ([]byte, error) {
	named := subject{Name: "trace.session", Digest: map[string]string{"sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(session)))}}
	return json.Marshal(typed[forgetting]{Type: statementType, Subject: []subject{named}, PredicateType: forgetType, Predicate: forgetting{session}})
}

// ParseForget returns the session that a statement names.
func ParseForget(data []byte) (string, error) {
	predicate, err := parse[forgetting](data, forgetType)
	return predicate.Session, err
}

// Payload returns an envelope's statement without checking its signature.
func Payload(envelope []byte) ([]byte, error) {
	var parsed struct {
		Payload []byte `json:"payload"`
	}
	err := json.Unmarshal(envelope, &parsed)
	return parsed.Payload, err
}
