package evidence

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	attestation "github.com/in-toto/attestation/go/v1"
	"github.com/in-toto/in-toto-golang/in_toto"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/trace/trace/tracecore"
)

const (
	predicateType = "chainloop.dev/attestation/v0.2"
	workflow      = "ai-coding-session"
	headSubject   = "git.head"

	materialPrefix = "chainloop.material."
	// versionKey marks a set as ours. In version 1 the conversation comes last in the document.
	versionKey = "trace.set.version"
	setVersion = "1"
)

// statement is written with encoding/json, because protojson's bytes are not stable.
type statement struct {
	Type          string     `json:"_type"`
	Subject       []resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     any        `json:"predicate"`
}

type object = map[string]any

type resource struct {
	Name        string            `json:"name"`
	Digest      map[string]string `json:"digest"`
	Annotations object            `json:"annotations,omitempty"`
}

func describeMaterial(m Material) resource {
	annotations := object{materialPrefix + "name": m.Name, materialPrefix + "type": m.Kind, materialPrefix + "size": strconv.FormatInt(m.Size, 10)}
	for key, value := range m.Annotations {
		annotations[key] = value
	}
	return resource{Name: m.File, Digest: map[string]string{"sha256": strings.TrimPrefix(m.Digest, "sha256:")}, Annotations: annotations}
}

func (a *assembly) describeSession(m Material) resource {
	session := describeMaterial(m)
	session.Annotations[versionKey] = setVersion
	session.Annotations[materialPrefix+"aiagent.name"] = a.document.Agent.Name
	if model := a.document.Model.Primary; model != "" {
		session.Annotations[materialPrefix+"aiagent.model"] = model
	}
	stamp := a.end.Redaction
	if stamp == nil {
		session.Annotations[materialPrefix+"redaction.skipped"] = "true"
		return session
	}
	session.Annotations[materialPrefix+"redacted"] = "true"
	session.Annotations[materialPrefix+"redaction.count"] = strconv.Itoa(stamp.Count)
	if len(stamp.Rules) > 0 {
		session.Annotations[materialPrefix+"redaction.rules"] = strings.Join(stamp.Rules, ",")
	}
	return session
}

func (a *assembly) statement(document Material) ([]byte, error) {
	var materials []resource
	for _, m := range a.materials {
		materials = append(materials, describeMaterial(m.Material))
	}
	session := a.describeSession(document)
	subjects := []resource{{Name: "chainloop.workflow." + workflow, Digest: session.Digest}}
	if head := a.git.Head; head != nil {
		algorithm := "sha1"
		if len(head.ID) == 64 {
			algorithm = "sha256"
		}
		annotations := object{"author.name": head.AuthorName, "author.email": head.AuthorEmail, "date": head.Date, "message": head.Message}
		if len(a.git.Remotes) > 0 {
			annotations["remotes"] = a.git.Remotes
		}
		subjects = append(subjects, resource{Name: headSubject, Digest: map[string]string{algorithm: head.ID}, Annotations: annotations})
	}
	span := a.document.Session
	data, err := json.MarshalIndent(statement{Type: in_toto.StatementInTotoV1, Subject: subjects, PredicateType: predicateType, Predicate: object{
		"buildType": "chainloop.dev/workflowrun/v0.1",
		"builder":   object{"id": "chainloop.dev/cli/trace-" + tracecore.Version() + "@"},
		"metadata": object{
			"name": workflow, "workflowName": workflow, "initializedAt": span.StartedAt, "finishedAt": cmp.Or(span.EndedAt, span.StartedAt),
			"project": "", "projectVersion": "", "projectVersionPrerelease": false, "team": "", "organization": "",
			"workflowID": "", "workflowRunID": "", "contractName": "", "contractVersion": "",
		},
		"runnerType": "RUNNER_TYPE_UNSPECIFIED", "materials": append(materials, session),
		"policyHasViolations": false, "policyEvaluationsCount": 0, "policyViolationsCount": 0,
		"policyCheckBlockingStrategy": "ADVISORY", "policyBlockBypassEnabled": false, "policyAttBlocked": false,
	}}, "", "  ")
	if err != nil {
		return nil, err
	}
	return append(data, '\n'), validateStatement(data)
}

func validateStatement(data []byte) error {
	var parsed attestation.Statement
	err := protojson.Unmarshal(data, &parsed)
	if err == nil {
		err = parsed.Validate()
	}
	if err != nil {
		return fmt.Errorf("not a valid in-toto statement: %w", err)
	}
	return nil
}
