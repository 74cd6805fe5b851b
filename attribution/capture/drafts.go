package capture

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/tracecore/journal"
	"github.com/trace/trace/tracecore/workspace"
)

const maxDrafts = 32

// draftList is the text that a session lately wrote outside every recorded checkout. A later command may bring it in.
type draftList struct {
	Version int     `json:"version"`
	Drafts  []draft `json:"drafts"`
}

type draft struct {
	Path    string          `json:"path"`
	Content journal.Content `json:"content"`
}

func (s *site) draftsDir() string { return s.Private("drafts") }

func (o *observer) draftsFile() string { return o.home.Private("drafts", shortHash(o.event.Session)) }

func (o *observer) drafts() []draft {
	if o.home == nil {
		return nil
	}
	var list draftList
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
	added := draft{Path: path, Content: o.save(o.home, versionOf([]byte(text)))}
	o.home.exclusively(func() {
		drafts := slices.DeleteFunc(o.drafts(), func(d draft) bool { return d == added })
		drafts = append(drafts, added)
		drafts = drafts[max(0, len(drafts)-maxDrafts):]
		o.ok(workspace.WriteJSON(o.draftsFile(), draftList{Version: opencall.Version, Drafts: drafts}))
	})
}
