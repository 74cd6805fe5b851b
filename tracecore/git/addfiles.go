package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// FileCommit is a commit that adds files without a working tree or an index.
type FileCommit struct {
	Message string
	// Name and Email are the committer's. They default to Trace's own, since a CI job has no identity.
	Name, Email string
	// Files holds the contents by path. A file that the parent has is replaced.
	Files map[string][]byte
}

// AddFiles puts a commit on top of a ref, which need not exist. It calls next
// with the ref's commit, or "", and again if another program moves the ref
// meanwhile. A commit without files is not made.
func (r Runner) AddFiles(ctx context.Context, ref string, next func(tip string) (FileCommit, error)) error {
	const attempts = 5
	var refused error
	for range attempts {
		tip, err := r.Line(ctx, "for-each-ref", "--format=%(objectname)", ref)
		if err != nil {
			return err
		}
		commit, err := next(tip)
		if err != nil || len(commit.Files) == 0 {
			return err
		}
		_, refused = r.fastImport(ctx, commit.script(ref, tip))
		if refused == nil {
			return nil
		}
		r.removeStaleLock(ctx, ref)
	}
	return fmt.Errorf("writing %s: %w", ref, refused)
}

// WriteCommit makes a commit that no ref names, on top of parent, which may be "". It returns the id.
func (r Runner) WriteCommit(ctx context.Context, parent string, commit FileCommit) (string, error) {
	const scratch = "refs/trace/scratch"
	script := commit.script(scratch, parent)
	script.WriteString("\nget-mark :1\nreset " + scratch + "\n\n")
	return r.fastImport(ctx, script)
}

func (c FileCommit) script(ref, parent string) *bytes.Buffer {
	script := new(bytes.Buffer)
	fmt.Fprintf(script, "commit %s\nmark :1\n", ref)
	fmt.Fprintf(script, "committer %s <%s> now\n", cmp.Or(c.Name, "Trace"), cmp.Or(c.Email, "trace@localhost"))
	fmt.Fprintf(script, "data %d\n%s\n", len(c.Message)+1, c.Message)
	if parent != "" {
		fmt.Fprintf(script, "from %s\n", parent)
	}
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, path := range slices.Sorted(maps.Keys(c.Files)) {
		content := c.Files[path]
		fmt.Fprintf(script, "M 100644 inline \"%s\"\ndata %d\n%s\n", quote.Replace(path), len(content), content)
	}
	return script
}

func (r Runner) fastImport(ctx context.Context, script *bytes.Buffer) (string, error) {
	script.WriteString("done\n")
	var out strings.Builder
	// Git would store each file as a delta of the one before, which has little in common with it and makes it slow to read.
	err := r.Run(ctx, script, &out, "fast-import", "--depth=0", "--quiet", "--done", "--date-format=now")
	return strings.TrimSpace(out.String()), err
}

// removeStaleLock clears what a killed git left on a ref, which would stop all writing to it.
func (r Runner) removeStaleLock(ctx context.Context, ref string) {
	lock, err := r.Line(ctx, "rev-parse", "--git-path", ref+".lock")
	if err != nil {
		return
	}
	if !filepath.IsAbs(lock) {
		lock = filepath.Join(r.Dir, lock)
	}
	info, err := os.Stat(lock)
	if err == nil && time.Since(info.ModTime()).Abs() > time.Minute {
		_ = os.Remove(lock) // The next attempt reports a lock that stays.
	}
}
