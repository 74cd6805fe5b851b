package program

import (
	"context"
	"errors"
	"os/exec"
)

// cause is a failure that the CLI is known to print, with our words for it.
type cause struct {
	texts []string // any of them, in lower case
	words string
}

const logIn = ": run chainloop auth login, or set CHAINLOOP_TOKEN to a current token"

func credentialCauses() []cause {
	return []cause{
		{[]string{"authentication required"}, "you are not logged in to Chainloop" + logIn},
		{[]string{"token has expired"}, "your Chainloop login has expired" + logIn},
		{[]string{"token revoked"}, "your Chainloop API token was revoked" + logIn},
		{[]string{"failed to parse authentication token"}, "this control plane did not issue your Chainloop token" + logIn},
		{[]string{"token is invalid", "authentication error"}, "Chainloop does not accept your credentials" + logIn},
	}
}

const (
	messageTooLarge = "received message larger than max"
	materialTooBig  = "too big"
)

func otherCauses() []cause {
	return []cause{
		{[]string{"organization you are trying to access does not exist"},
			"the organization does not exist, or you are no member: correct it with trace init --org NAME, or ask for an invitation. " +
				"The CLI has also cleared the organization in its own settings: chainloop organization set chooses it again"},
		{[]string{"rfc 1123"}, "Chainloop takes only lower-case letters, digits and hyphens in a name: correct it with trace init --project NAME or --workflow NAME"},
		{[]string{"can't create the workflow: contract"}, `the organization has no such contract: create it, or drop it with trace init --contract ""`},
		{[]string{"change to another contract"},
			`the workflow has another contract: drop ours with trace init --contract "", or name a new workflow with --workflow NAME`},
		{[]string{"released and immutable"}, "the project's version is released and takes no more attestations: set projectVersion in .chainloop.yml to a new one"},
		{[]string{"sanitizing remote url"}, "the CLI cannot read a git remote's URL: write it as ssh://USER@HOST/PATH with git remote set-url"},
		{[]string{"digest has incorrect length"}, "this CLI cannot attest a commit of a SHA-256 repository: upgrade it, or run trace init --local"},
		{[]string{messageTooLarge}, "the attestation is larger than the control plane accepts: have a storage backend added to the organization"},
		{[]string{materialTooBig}, "a file is larger than the organization's storage takes: have a larger storage backend added"},
		{[]string{"session validation failed"}, "this CLI does not accept the session's format: upgrade it"},
	}
}

func explain(failed *Error, causes []cause) string {
	for _, c := range causes {
		if Says(failed, c.texts...) {
			return c.words
		}
	}
	return ""
}

// LoggedOut reports whether err says that the control plane refused the credentials.
func LoggedOut(err error) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && explain(failed, credentialCauses()) != ""
}

// Unreachable reports whether err says that the control plane did not answer.
func Unreachable(err error) bool {
	return errors.Is(err, context.DeadlineExceeded) ||
		Says(err, "code = unavailable", "code = deadlineexceeded", "connection refused", "no such host", "dial tcp", "i/o timeout")
}

// StopsAll reports whether any other command would fail as this one did.
func StopsAll(err error) bool {
	return LoggedOut(err) || Unreachable(err) || errors.Is(err, exec.ErrNotFound) || errors.Is(err, context.Canceled)
}

// MessageTooLarge reports whether the attestation as a whole was refused for its size.
func MessageTooLarge(err error) bool { return Says(err, messageTooLarge) }

// MaterialTooBig reports whether one file was refused for its size.
func MaterialTooBig(err error) bool { return Says(err, materialTooBig) }
