package team

import (
	"context"
	"time"

	"github.com/trace/trace/tracecore/workspace"
)

// ShowVouches is written next.
func ShowVouches(context.Context, workspace.Workspace, time.Time) error { return nil }
