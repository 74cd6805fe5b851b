//go:build !linux

package git

import (
	"context"
	"time"
)

// CommitStarted returns when the git commit that runs this hook was started. Only Linux shows that at no cost.
func CommitStarted(context.Context) (time.Time, bool) { return time.Time{}, false }
