package hook

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// maxUnpaired is far more than the hooks that an agent runs at one time.
const maxUnpaired = 128

// isEcho reports whether the other of the user's and the project's hook has
// taken this payload. Either may fail to run, in an untrusted folder or a
// subfolder, so neither can leave the work to the other: the first one does it.
func (h *handler) isEcho(ctx context.Context, payload []byte, fromUser bool) (bool, error) {
	if h.home.Dir == "" || h.run != nil || !workspace.HasGlobal(h.console.Env) {
		return false, nil
	}
	path := h.home.Private("unpaired")
	if _, err := os.Stat(path); err != nil && fromUser && h.home.SetUp == workspace.Global {
		return false, nil // A repository without a config rarely has hooks, and their first run makes the list.
	}
	unlock, err := files.Lock(ctx, path+".lock")
	if err != nil {
		return false, err
	}
	defer unlock()
	stored, _ := os.ReadFile(path) // Without the list, an event is at worst recorded twice.
	sum := sha256.Sum256(payload)
	unpaired, paired := pair(strings.Fields(string(stored)), sum[:8], fromUser)
	return paired, os.WriteFile(path, []byte(strings.Join(unpaired, "\n")), files.PrivateFile)
}

// pair takes the other hook's mark for a payload out of the list, or else adds its own.
func pair(unpaired []string, digest []byte, fromUser bool) (rest []string, paired bool) {
	mark := func(fromUser bool) string { return fmt.Sprintf("%x:%t", digest, fromUser) }
	at := slices.Index(unpaired, mark(!fromUser))
	if at >= 0 {
		return slices.Delete(unpaired, at, at+1), true
	}
	unpaired = append(unpaired, mark(fromUser))
	return unpaired[max(0, len(unpaired)-maxUnpaired):], false
}
