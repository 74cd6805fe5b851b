package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/evidence/controlplane"
	"github.com/trace/trace/tracecore/config"
)

// reachDuringPush keeps what an unreachable control plane costs a push, with the time to stop the CLI, within 2 seconds.
const reachDuringPush = 1800 * time.Millisecond

// Upload attests the stored sets to the control plane, with any that an earlier push left waiting.
func (j *Job) Upload(ctx context.Context, target config.Config) {
	switch target.Storage {
	case config.Local:
	case config.ControlPlane:
		to := controlplane.TargetOf(target)
		j.fail(cmp.Or(controlplane.Enqueue(j.Workspace, to, j.stored...), controlplane.Retarget(j.Workspace, to)))
	default: // The flags of trace run name the target.
		j.fail(controlplane.EnqueueOnce(j.Workspace, controlplane.TargetOf(target), j.stored...))
	}
	var options controlplane.Options
	if j.summary != nil {
		options.Reach = reachDuringPush
	}
	receipts, err := controlplane.Send(ctx, j.Workspace, options)
	j.tellOfUploads(receipts)
	for _, receipt := range receipts {
		for _, warning := range receipt.Warnings {
			j.say("warning: %s", warning)
		}
	}
	if errors.Is(err, controlplane.ErrPolicy) {
		j.fail(err) // That attestation is not sent again.
	} else if err != nil {
		j.fail(fmt.Errorf("the upload to Chainloop failed, and is tried again at the next push or trace sync: %w", err))
	}
}

// tellOfUploads gives each session's link. A push of several has room only for that of its last attestation.
func (j *Job) tellOfUploads(receipts []controlplane.Receipt) {
	if j.summary != nil && len(receipts) > 1 {
		j.done(uploaded(console.Count(len(receipts), "session"), receipts[len(receipts)-1].AttestationLink))
		return
	}
	for _, receipt := range receipts {
		what := "session " + receipt.Session
		if j.summary != nil {
			what = "1 session"
		}
		j.done(uploaded(what, receipt.Link))
	}
}

func uploaded(what, link string) string {
	if link == "" {
		return "uploaded " + what + " to Chainloop"
	}
	return "uploaded " + what + " to Chainloop: " + link
}
