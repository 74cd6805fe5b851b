// Package redaction sets up the redactor of a repository.
package redaction

import (
	"github.com/trace/trace/redact"
	"github.com/trace/trace/tracecore/workspace"
)

// For returns the redactor with the repository's extra rules.
func For(w workspace.Workspace) (*redact.Redactor, error) {
	clone, err := w.Clone()
	if err != nil {
		return nil, err
	}
	return redact.New(redact.Options{Repository: w.Root, UnsafeAllowlists: clone.TrustAllowlists})
}
