package capture

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/trace/trace/attribution/internal/drafts"
	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/tracecore/workspace"
)

const maxDrafts = 32

func (o *observer) draftsFile() string {
	return filepath.Join(drafts.Dir(o.home.Workspace), shortHash(o.event.Session))
}

func (o *observer) drafts() []drafts.Draft {
	if o.home == nil {
		return nil
	}
	var list drafts.List
	if err := readState(o.draftsFile(), &list); !errors.Is(err, fs.ErrNotExist) {
		o.ok(err)
	}
	return list.Drafts
}

// keepDraft notes the model's own text for a file that no journal records. The file itself is not read.
func (o *observer) keepDraft(path, text string) {
	if o.home == nil || text == "" {
		return
	}
	added := drafts.Draft{Path: path, Content: o.save(o.home, versionOf([]byte(text)))}
	o.home.exclusively(func() {
		kept := slices.DeleteFunc(o.drafts(), func(d drafts.Draft) bool { return d == added })
		kept = append(kept, added)
		kept = kept[max(0, len(kept)-maxDrafts):]
		o.ok(workspace.WriteJSON(o.draftsFile(), drafts.List{Version: opencall.Version, Drafts: kept}))
	})
}
