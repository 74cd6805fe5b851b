package share

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
)

// RefusedError means that the server answered, and does not take our refs.
type RefusedError struct {
	// Prefix is where the refs were to go, and Reason is in the server's words.
	Prefix, Reason string
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("the server refuses the refs under %s/ (%s)", e.Prefix, e.Reason)
}

// WayOut says what a team can do about it.
func (e *RefusedError) WayOut() string {
	if strings.HasPrefix(e.Prefix, "refs/heads/") {
		return "have an administrator allow those branches, and forced pushes to them"
	}
	return "have an administrator allow them, or use branches with trace init --share-refs refs/heads/trace"
}

// serverReason returns why the server rejected a push, or "" for any other failure.
func serverReason(err error) string {
	const mostRunes = 300
	failed, ok := errors.AsType[*git.Error](err)
	if !ok || !strings.Contains(failed.Stderr, "[remote rejected]") || lostRace(err) {
		return ""
	}
	var said []string
	for line := range strings.Lines(failed.Stderr) {
		line = strings.TrimSpace(line)
		if text, ok := strings.CutPrefix(line, "remote:"); ok && strings.TrimSpace(text) != "" {
			said = append(said, strings.TrimSpace(text))
		} else if _, reason, ok := strings.Cut(line, " ("); ok && strings.Contains(line, "[remote rejected]") {
			said = append(said, strings.TrimSuffix(reason, ")"))
		}
	}
	return fmt.Sprintf("%.*s", mostRunes, strings.Join(said, "; "))
}

func (o Outbox) refusalPath() string { return o.dir() + ".refused" }

// noteRefusal words the result of a push, and keeps a refusal until a push succeeds.
func (o Outbox) noteRefusal(err error) error {
	if err == nil {
		_ = os.Remove(o.refusalPath())
	}
	reason := serverReason(err)
	if reason == "" {
		return err
	}
	prefix := refPrefix(o.Workspace.Config)
	_ = files.WriteAtomic(o.refusalPath(), []byte(prefix+"\n"+reason), files.PrivateFile) // The push reports it anyway.
	return &RefusedError{Prefix: prefix, Reason: reason}
}

// Refusal returns the server's refusal of the last push to the place that the config names, or nil.
func (o Outbox) Refusal() *RefusedError {
	text, _ := os.ReadFile(o.refusalPath())
	prefix, reason, _ := strings.Cut(string(text), "\n")
	if prefix != refPrefix(o.Workspace.Config) {
		return nil
	}
	return &RefusedError{Prefix: prefix, Reason: reason}
}
