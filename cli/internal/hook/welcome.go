package hook

import (
	"context"
	"fmt"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/faultlog"
	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/evidence/controlplane/login"
	"github.com/trace/trace/tracecore/config"
)

// welcome says that the session is recorded, where the evidence goes, and what has gone wrong since last time.
func (h *handler) welcome(ctx context.Context) {
	w := h.home
	switch withheld := w.Withheld(h.event.Session); {
	case withheld != "":
		h.tell("Trace records only which lines this session writes. Its conversation is " + string(withheld) + ", and stays so.")
	case h.run != nil:
		h.tell("Trace is recording this session. " + h.run.Destination)
	default:
		h.tell("Trace is recording this session. " + install.Destination(w))
	}
	if w.Refused != nil {
		h.tell("Trace: " + w.Refused.Error() + ".")
	}
	if faults := faultlog.Untold(w, h.console.Now()); len(faults) > 0 {
		h.tell(fmt.Sprintf("Trace logged %s since the last session: run trace doctor.", console.Count(len(faults), "hook failure")))
	}
	if w.Config.Storage == config.ControlPlane && h.run == nil {
		h.tell(login.Warning(ctx, w.Env, w.Root, w.Config.Organization))
	}
}
