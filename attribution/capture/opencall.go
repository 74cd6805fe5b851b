package capture

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/attribution/internal/drafts"
	"github.com/trace/trace/attribution/internal/opencall"
	"github.com/trace/trace/tracecore/workspace"
)

const (
	turnSuffix = ".turn"
	// forgottenAfter is just short of how long the journal keeps a fact.
	forgottenAfter = 28 * 24 * time.Hour
)

// openCall is a call's state in one checkout, with the place where it is kept.
type openCall struct {
	opencall.State
	site *site
	file string
}

// shortHash makes a file name of ids, which may hold any bytes.
func shortHash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:10])
}

// stateFile starts with the session, so that a listing finds its files without reading any.
func (s *site) stateFile(session, call, suffix string) string {
	return filepath.Join(opencall.Dir(s.Workspace), shortHash(session)+"-"+shortHash(s.Root, call)+suffix)
}

func (o *observer) caller() opencall.Caller {
	return opencall.Caller{Agent: o.info.Name, Session: o.event.Session, Model: o.event.Model, Call: o.event.Call.ID, Tool: o.event.Call.Tool}
}

// opening collects the open calls of one event, one for each site.
type opening struct {
	*observer
	calls []*openCall
}

func (o *opening) at(s *site) *openCall {
	if i := slices.IndexFunc(o.calls, func(c *openCall) bool { return c.site == s }); i >= 0 {
		return o.calls[i]
	}
	// The cursor comes before any content, so that no change falls between the two.
	cursor, err := s.Journal().End()
	o.ok(err)
	// In UTC, so that no hook has to load the time zone.
	state := opencall.State{Version: opencall.Version, Caller: o.caller(), Subagent: o.event.Subagent, Root: s.Root, Opened: o.now.UTC(), Cursor: cursor}
	call := &openCall{State: state, site: s, file: s.stateFile(o.event.Session, o.event.Call.ID, opencall.Suffix)}
	o.calls = append(o.calls, call)
	return call
}

// store writes the calls. Home lists the others, because the folder that an agent reports can change during a call.
func (o *opening) store() {
	for _, call := range o.calls {
		if call.site != o.home && o.home != nil {
			home := o.at(o.home)
			home.Elsewhere = append(home.Elsewhere, call.Root)
		}
	}
	for _, call := range o.calls {
		o.keep(call)
	}
}

func (o *observer) keep(call *openCall) { o.ok(workspace.WriteJSON(call.file, call.State)) }

func readState(path string, state any) error {
	return dropDamaged(path, workspace.ReadJSON(path, opencall.Version, state))
}

// dropDamaged removes a file that does not parse, so that it is reported only once.
func dropDamaged(path string, err error) error {
	if errors.Is(err, workspace.ErrDamaged) {
		_ = os.Remove(path)
	}
	return err
}

func (o *observer) readCall(path string) *openCall {
	state, err := opencall.Read(path)
	if errors.Is(err, fs.ErrNotExist) || !o.ok(dropDamaged(path, err)) {
		return nil
	}
	call := &openCall{State: state, file: path}
	call.site = o.siteOf(call.Root)
	if call.site == nil || call.site.Root != call.Root {
		return nil
	}
	return call
}

func (o *observer) openAt(s *site, session, id string) *openCall {
	if s == nil {
		return nil
	}
	return o.readCall(s.stateFile(session, id, opencall.Suffix))
}

// stateFiles lists the files of one session, or of all for "".
func (s *site) stateFiles(session string) (paths []string) {
	entries, _ := os.ReadDir(opencall.Dir(s.Workspace))
	prefix := shortHash(session)
	for _, entry := range entries {
		if session == "" || strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, filepath.Join(opencall.Dir(s.Workspace), entry.Name()))
		}
	}
	return paths
}

// openCalls reads the calls among the files, oldest first.
func (o *observer) openCalls(paths []string) (calls []*openCall) {
	for _, path := range paths {
		if strings.HasSuffix(path, opencall.Suffix) {
			if call := o.readCall(path); call != nil {
				calls = append(calls, call)
			}
		}
	}
	slices.SortStableFunc(calls, func(a, b *openCall) int { return a.Opened.Compare(b.Opened) })
	return calls
}

func (o *observer) remove(path string) {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		o.ok(err)
	}
}

// prune drops what killed sessions have left behind.
func (o *observer) prune(s *site) {
	paths := s.stateFiles("")
	lists, _ := os.ReadDir(drafts.Dir(s.Workspace)) // Most clones have none.
	for _, entry := range lists {
		paths = append(paths, filepath.Join(drafts.Dir(s.Workspace), entry.Name()))
	}
	for _, path := range paths {
		if opencall.Stale(path, o.now) {
			o.remove(path)
		}
	}
}
