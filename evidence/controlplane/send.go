package controlplane

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/controlplane/internal/program"
	"github.com/trace/trace/evidence/internal/setdir"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// ErrPolicy means that the attestation reached the control plane and failed a policy gate. It is not sent again.
var ErrPolicy = errors.New("the attestation failed a policy of the control plane")

// Options changes how sets are sent.
type Options struct {
	// Timeout limits each command of the CLI. Zero means a minute, and more for a large file.
	Timeout time.Duration
	// Reach limits the wait for the control plane's first answer. Zero means Timeout, or else 20 seconds.
	Reach time.Duration
}

// Receipt is a session that reached the control plane.
type Receipt struct {
	Session  string
	Link     string   // "" where the control plane has no dashboard
	Digest   string   // of the attestation
	Warnings []string // what the upload lacks compared with the stored set, and policies that it violates

	AttestationLink string // "" where the control plane has no dashboard
}

// Send uploads every pending set, in as few attestations as fit. It can
// return receipts and an error. A set that is unredacted or gone leaves the
// queue unsent; after any other failure it stays for the next call.
func Send(ctx context.Context, ws workspace.Workspace, options Options) (receipts []Receipt, err error) {
	if uploads, err := Pending(ws); len(uploads) == 0 {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, cmp.Or(options.Timeout, time.Minute))
	defer cancel()
	unlock, err := files.Lock(waiting, ws.Private("uploads.lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	uploads, err := Pending(ws)
	sender := &sender{ws: ws, options: options, err: err}
	for _, batch := range sender.plan(uploads) {
		sender.send(ctx, batch)
	}
	return sender.receipts, sender.err
}

// sender holds the outcome of one call of Send.
type sender struct {
	ws      workspace.Workspace
	options Options

	receipts []Receipt
	err      error
	reached  bool     // the control plane has answered
	stopped  bool     // it is out of reach, or refuses the credentials
	failed   []Target // where no attestation can start
}

func (s *sender) fail(err error) { s.err = errors.Join(s.err, err) }

func (s *sender) plan(uploads []Upload) []batch {
	var sets []queuedSet
	for _, upload := range uploads {
		set, err := openQueued(s.ws, upload.Session)
		s.fail(err)
		if err == nil {
			sets = append(sets, queuedSet{upload, set})
		}
	}
	return batches(sets)
}

// send attests a batch. One that fails is sent again in parts, so that no set holds back another.
func (s *sender) send(ctx context.Context, b batch) {
	if !s.ready(ctx, b.target()) {
		return
	}
	a := &attestation{ws: s.ws, batch: b, options: s.options}
	receipts, err := a.attest(ctx)
	s.receipts = append(s.receipts, receipts...)
	switch {
	case receipts != nil:
		s.fail(err)
		s.dequeue(b)
	case program.StopsAll(err):
		s.fail(err)
		s.stopped = true
	case !a.started:
		s.giveUp(b.target(), err)
	case len(b.sets) > 1:
		for _, half := range b.halves() {
			s.send(ctx, half)
		}
	case program.MessageTooLarge(err) && b.extras != noExtras:
		b.extras++
		s.send(ctx, b)
	default:
		s.fail(fmt.Errorf("session %s: %w", b.sets[0].Session, err))
	}
}

// ready reports whether an attestation to target is worth starting.
func (s *sender) ready(ctx context.Context, target Target) bool {
	if s.stopped || slices.Contains(s.failed, target) {
		return false
	}
	if err := cmp.Or(target.Check(), program.CheckToken(s.ws.Env, target.Organization)); err != nil {
		s.giveUp(target, err)
		return false
	}
	if s.reached {
		return true
	}
	err := reach(ctx, s.ws, s.options)
	s.fail(err)
	s.reached = err == nil
	s.stopped = err != nil
	return s.reached
}

func (s *sender) giveUp(target Target, err error) {
	s.failed = append(s.failed, target)
	if now := s.ws.Config; now.Storage == config.ControlPlane && now.Organization != target.Organization {
		err = fmt.Errorf("for the organization %q, which the config does not name: %w; trace init --local drops the uploads that wait", target.Organization, err)
	}
	s.fail(err)
}

func (s *sender) dequeue(b batch) {
	for _, set := range b.sets {
		// A set that was stored again meanwhile must be sent again.
		current, err := os.ReadFile(filepath.Join(s.ws.EvidenceDir(set.Session), setdir.Statement))
		if err != nil || bytes.Equal(current, set.Statement) {
			s.fail(os.Remove(queuePath(s.ws, set.Session)))
		}
	}
}

func openQueued(ws workspace.Workspace, session string) (*evidence.Set, error) {
	set, err := evidence.Open(os.DirFS(ws.EvidenceDir(session)))
	if err == nil && set.Redacted {
		return set, nil
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = errors.Join(cmp.Or(err, errors.New("its evidence is not redacted")), os.Remove(queuePath(ws, session)))
	}
	return nil, fmt.Errorf("session %s is not uploaded: %w", session, err)
}
