package share

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/workspace"
)

// Destination is what a push of code means for sharing.
type Destination struct {
	// Remote names where the code goes.
	Remote string
	// Shares is set if records go there too.
	Shares bool
	// Absent names the remote that is chosen for sharing, if it does not exist while the pushed one does.
	Absent string
}

// DestinationOf takes the remote and the URL that git gives a pre-push hook.
func DestinationOf(ctx context.Context, w workspace.Workspace, remote, url string) (Destination, error) {
	if w.Config.Share == config.ShareNothing {
		return Destination{Remote: remote}, nil
	}
	chosen, err := Remote(ctx, w)
	if chosen == remote {
		return Destination{Remote: chosen, Shares: true}, err
	}
	urls := pushURLs(ctx, w.Git(), chosen)
	if len(urls) == 1 && urls[0] == url {
		return Destination{Remote: chosen, Shares: true}, err
	}
	if len(urls) == 0 && len(pushURLs(ctx, w.Git(), remote)) > 0 {
		return Destination{Remote: remote, Absent: chosen}, err
	}
	return Destination{Remote: remote}, err
}

// Consents reports whether conversations may be shared. A committed file cannot decide that for a person.
func Consents(w workspace.Workspace) bool {
	clone, err := w.Clone()
	return err == nil && (clone.ShareEvidence || clone.ShareConversation) && w.Config.Share == config.ShareEvidence
}

// MovesOurRefs reads a pre-push hook's input. A mirror push, or a deletion by hand, would fail if we moved such a ref first.
func MovesOurRefs(updates []byte) bool {
	// Any other place for them ends in /trace too.
	return slices.ContainsFunc([]string{" refs/trace/", "/trace/records ", "/trace/statements ", "/trace/evidence/"}, func(ref string) bool {
		return bytes.Contains(updates, []byte(ref))
	})
}

// Sync is what a synchronisation has to do.
type Sync struct {
	Remote string
	// Fetches does not depend on the config, since the checked-out branch may be older than that.
	Fetches bool
	Sends   bool
	// Lack is set if the remote is needed and does not exist.
	Lack error
}

// PlanSync decides a synchronisation. Forward means that a fork's records are to be sent on.
func PlanSync(ctx context.Context, w workspace.Workspace, forward bool) (Sync, error) {
	remote, err := Remote(ctx, w)
	if err != nil {
		return Sync{}, err
	}
	plan := Sync{Remote: remote, Sends: w.Config.Share != config.ShareNothing}
	if forward && !plan.Sends {
		return Sync{}, errors.New("this repository shares nothing: run trace init --share attribution")
	}
	plan.Fetches = len(pushURLs(ctx, w.Git(), remote)) > 0
	onlyUploads := !plan.Sends && w.Config.Storage == config.ControlPlane
	if !plan.Fetches && !onlyUploads {
		plan.Lack = fmt.Errorf("there is no remote %q: add it, or choose another with trace init --share-remote", remote)
	}
	return plan, nil
}

// FirstUnpushed returns one of the commits that a remote is not known to have, or "".
// Nothing of such a commit may be sent there.
func FirstUnpushed(ctx context.Context, w workspace.Workspace, remote string, commits ...string) (string, error) {
	var missing strings.Builder
	input := strings.NewReader(strings.Join(commits, "\n"))
	err := w.Git().Run(ctx, input, &missing, "rev-list", "-1", "--stdin", "--not", "--remotes="+remote)
	return strings.TrimSpace(missing.String()), err
}

// Resend is what makes up for a push that ran without our hook, without a key, or before sharing was on.
type Resend struct {
	// Commits are newest first.
	Commits []string
	// Sessions each have the newest of their commits.
	Sessions []attribution.PushedSession
}

// PlanResend reads a range, all of which must be on the remote. It records the commits that the hooks missed,
// and lets sets that were deleted from the remote be sent again.
func PlanResend(ctx context.Context, w workspace.Workspace, remote, revisions string) (Resend, error) {
	listed, err := w.Git().Line(ctx, "rev-list", "--end-of-options", revisions, "--")
	if err != nil {
		return Resend{}, fmt.Errorf("%q is not a range of this repository", revisions)
	}
	plan := Resend{Commits: strings.Fields(listed)}
	unpushed, err := FirstUnpushed(ctx, w, remote, plan.Commits...)
	if err != nil {
		return Resend{}, err
	}
	if unpushed != "" {
		return Resend{}, fmt.Errorf("commit %.12s is not on %s: git push sends its record", unpushed, remote)
	}
	err = attribution.RecordMissed(ctx, w)
	plan.Sessions = SessionsOf(ctx, w, plan.Commits)
	outbox := Outbox{Workspace: w, Remote: remote}
	return plan, errors.Join(err, outbox.restore(ctx, plan.Sessions))
}

// SessionsOf lists the sessions that the records of commits name, each with the first of its commits.
func SessionsOf(ctx context.Context, w workspace.Workspace, commits []string) (sessions []attribution.PushedSession) {
	repo := attribution.Open(w)
	defer repo.Close()
	seen := map[string]bool{}
	for _, commit := range commits {
		note, _ := repo.Note(ctx, commit) // A commit without a record names no session.
		parsed, _ := record.Parse(note)
		for _, id := range parsed.Sessions() {
			if !seen[id] {
				seen[id] = true
				sessions = append(sessions, attribution.PushedSession{ID: id, Rev: commit})
			}
		}
	}
	return sessions
}
