package publish

import (
	"context"
	"fmt"

	"github.com/trace/trace/evidence/controlplane"
	"github.com/trace/trace/tracecore/config"
)

// Upload attests the stored sets to the control plane, with any that an earlier push left waiting.
func (j *Job) Upload(ctx context.Context, target config.Config) {
	if len(j.stored) > 0 && target.Storage != config.Local {
		j.fail(controlplane.Enqueue(j.Workspace, controlplane.TargetOf(target), j.stored...))
	}
	receipts, err := controlplane.Send(ctx, j.Workspace, controlplane.Options{})
	for _, receipt := range receipts {
		if receipt.Link == "" {
			j.say("uploaded session %s to Chainloop", receipt.Session)
		} else {
			j.say("uploaded session %s to Chainloop: %s", receipt.Session, receipt.Link)
		}
		for _, warning := range receipt.Warnings {
			j.say("warning: %s", warning)
		}
	}
	if err != nil {
		j.fail(fmt.Errorf("the upload to Chainloop failed, and is tried again at the next push or trace sync: %w", err))
	}
}
