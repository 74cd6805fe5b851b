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
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// ErrPolicy means that the attestation reached the control plane and failed a policy gate. It is not sent again.
var ErrPolicy = errors.New("the attestation failed a policy of the control plane")

// Options changes how sets are sent.
type Options struct {
	// Timeout limits each command of the CLI. Zero means a minute, and more for a large file.
	Timeout time.Duration
}

// Receipt is a session that reached the control plane.
type Receipt struct {
	Session  string
	Link     string   // "" where the control plane has no dashboard
	Digest   string   // of the attestation
	Warnings []string // what the upload lacks, compared with the stored set

	AttestationLink string // "" where the control plane has no dashboard
}

type queuedSet struct {
	session string
	*evidence.Set
}

// Send uploads every pending set, in one attestation for each target. It can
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
	var targets []Target
	sets := map[Target][]queuedSet{}
	for _, upload := range uploads {
		set, openErr := openQueued(ws, upload.Session)
		if err = errors.Join(err, openErr); openErr != nil {
			continue
		}
		if sets[upload.Target] == nil {
			targets = append(targets, upload.Target)
		}
		sets[upload.Target] = append(sets[upload.Target], queuedSet{upload.Session, set})
	}
	for _, target := range targets {
		sent, sendErr := sendTo(ctx, &attestation{ws: ws, target: target, options: options}, sets[target])
		receipts = append(receipts, sent...)
		err = errors.Join(err, sendErr)
	}
	return receipts, err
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

// sendTo starts again without a session that the CLI refuses, so that it cannot hold up the others for ever.
func sendTo(ctx context.Context, a *attestation, sets []queuedSet) (receipts []Receipt, err error) {
	if err := program.CheckToken(a.ws.Env, a.target.Organization); err != nil {
		return nil, err
	}
	for len(sets) > 0 {
		var refused int
		var attestErr error
		receipts, refused, attestErr = a.attest(ctx, sets)
		if program.LoggedOut(attestErr) {
			attestErr = fmt.Errorf("%w: run chainloop auth login", attestErr)
		}
		if err = errors.Join(err, attestErr); refused < 0 {
			break
		}
		sets = slices.Delete(sets, refused, refused+1)
	}
	for _, set := range sets[:len(receipts)] {
		// A set that was stored again meanwhile must be sent again.
		current, readErr := os.ReadFile(filepath.Join(a.ws.EvidenceDir(set.session), setdir.Statement))
		if readErr != nil || bytes.Equal(current, set.Statement) {
			err = errors.Join(err, os.Remove(queuePath(a.ws, set.session)))
		}
	}
	return receipts, err
}
