package share

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/tracecore/workspace"
)

// maxSetSize is the size of the largest evidence set that is shared.
const maxSetSize = 25 << 20

const evidenceMessage = "chore: share Trace evidence"

var errWithdrawn = errors.New("someone deleted it from the remote; trace sync --resend RANGE shares it again, unless it was forgotten")

// sendEvidence replaces each session's ref with a commit of no parent: an
// earlier set may hold a secret that only a later turn revealed.
func (o Outbox) sendEvidence(ctx context.Context, sent *Sent) error {
	for _, name := range o.list(evidenceDir + "/*") {
		id := sessionOf(name)
		contents, staysBecause := o.shareable(ctx, id)
		if staysBecause == nil {
			err := o.sendSet(ctx, id, contents)
			switch {
			case errors.Is(err, errWithdrawn):
				staysBecause = err
			case err != nil:
				return err
			default:
				sent.Sets++
			}
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if staysBecause != nil && o.Workspace.Withheld(id) != workspace.Forgotten {
			sent.Warnings = append(sent.Warnings, fmt.Sprintf("the evidence of session %s stays on this machine: %v", id, staysBecause))
		}
		if err := o.remove(name); err != nil {
			return err
		}
	}
	return nil
}

// sendSet gives errWithdrawn if the set that we sent last is gone.
func (o Outbox) sendSet(ctx context.Context, id string, contents Files) error {
	runner := o.git()
	unlock, err := lockObjects(ctx, o.Workspace)
	if err != nil {
		return err
	}
	defer unlock()
	ref := evidencePrefix + escape(id)
	last, err := tip(ctx, runner, mirror(o.Remote, ref))
	if err != nil {
		return err
	}
	draft, err := draftCommit(ctx, runner, "", contents)
	if err != nil {
		return err
	}
	commit, err := outgoingCommit(ctx, runner, draft, placement{message: evidenceMessage})
	if err != nil {
		return err
	}
	err = o.push(ctx, o.Remote, "--force-with-lease="+ref+":"+last, commit+":"+ref)
	if err != nil && isStale(err) {
		err = o.checkNotDeleted(ctx, id)
		if err == nil {
			err = o.push(ctx, o.Remote, "--force", commit+":"+ref)
		}
	}
	if err == nil {
		_ = runner.Run(ctx, nil, nil, "update-ref", mirror(o.Remote, ref), commit) // The next fetch does the same.
	}
	return err
}

// checkNotDeleted follows a push that found the session's ref changed.
func (o Outbox) checkNotDeleted(ctx context.Context, id string) error {
	ref := evidencePrefix + escape(id)
	address := addresses(ctx, o.git(), o.Remote)[0]
	if err := fetch(ctx, o.git(), o.Workspace.Config, address, ref); err != nil {
		return err
	}
	there, err := tip(ctx, o.git(), mirror(address, ref))
	if err != nil || there != "" {
		return err
	}
	_, err = dropSets(ctx, o.Workspace, []string{id})
	return errors.Join(errWithdrawn, err, o.withdraw(id))
}

// shareable returns the files of a session's set, as much of it as the person consents to.
func (o Outbox) shareable(ctx context.Context, id string) (Files, error) {
	if o.isWithdrawn(id) || o.Workspace.Withheld(id) == workspace.Forgotten {
		return nil, errWithdrawn
	}
	dir := o.Workspace.EvidenceDir(id)
	set, err := evidence.Open(os.DirFS(dir))
	if err != nil {
		return nil, err
	}
	if !set.Redacted {
		return nil, errors.New("it was stored without redaction")
	}
	clone, err := o.Workspace.Clone()
	if err != nil {
		return nil, err
	}
	if !clone.ShareEvidence {
		dir = o.Workspace.SessionPath(id, "shared-set")
		defer os.RemoveAll(dir)
		set, err = o.withoutResults(ctx, set, dir, clone.SignKey)
		if err != nil {
			return nil, err
		}
	}
	if set.Size() > maxSetSize {
		return nil, fmt.Errorf("it is larger than %d MiB", maxSetSize>>20)
	}
	contents := Files{}
	for _, name := range set.Files() {
		contents[name], err = fs.ReadFile(os.DirFS(dir), name)
		if err != nil {
			return nil, err
		}
	}
	return contents, nil
}

// withoutResults makes the smaller set in dir, and signs it if the whole one is signed.
func (o Outbox) withoutResults(ctx context.Context, whole *evidence.Set, dir, key string) (*evidence.Set, error) {
	if err := whole.WithoutResults(ctx, dir); err != nil {
		return nil, err
	}
	if whole.Envelope != nil && key != "" {
		signer, err := sign.LoadSigner(key, o.Workspace.Env)
		if err == nil {
			err = signer.SignSet(ctx, dir)
		}
		if err != nil {
			return nil, fmt.Errorf("it cannot be signed: %w; once that is mended, run trace sync --resend RANGE", err)
		}
	}
	return evidence.Open(os.DirFS(dir))
}
