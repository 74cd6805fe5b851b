package workspace

import (
	"os"
	"path/filepath"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/files"
)

// A term lasts from a trace init --global to the uninstall, which cannot tell each clone that it
// has ended. So a clone notes the term that it is recorded in, and sees a gap when that differs.

// TermFile holds a text that is new in each term of the global set-up.
func TermFile(env tracecore.Env) string { return filepath.Join(UserDir(env), "term") }

func (w Workspace) termMark() string { return w.ClonePath("global-term") }

func (w Workspace) term() []byte {
	term, _ := files.ReadLimited(TermFile(w.Env), maxListSize) // A config that was written by hand has none.
	return term
}

// InTerm reports whether the clone has been recorded without a gap since [Workspace.JoinTerm].
func (w Workspace) InTerm() bool {
	noted, err := os.ReadFile(w.termMark())
	return err == nil && string(noted) == string(w.term())
}

// JoinTerm notes that the clone is recorded in the present term, if there is a global set-up.
func (w Workspace) JoinTerm() error {
	if !w.InGit() || !HasGlobal(w.Env) || w.InTerm() {
		return nil
	}
	return files.WriteAtomic(w.termMark(), w.term(), files.PrivateFile)
}

// LeaveTerm notes that an agent is at work in a clone that is left out.
func (w Workspace) LeaveTerm() error { return setMark(w.termMark(), false) }
