package share

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team/internal/authorship"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

// commitsPerStatement keeps an envelope far below the size that others read.
const commitsPerStatement = 500

// Files holds files for the records ref, by path.
type Files map[string][]byte

// Pack collects the records that this clone made for the commits. With a signer,
// it adds their signatures, which the clone also keeps for trace verify.
func Pack(ctx context.Context, w workspace.Workspace, commits []string, signer *sign.Signer) (Files, error) {
	records, err := ownRecords(ctx, w, commits)
	if err != nil {
		return nil, err
	}
	shared := Files{}
	signatures := Files{}
	for commit, record := range records {
		shared[recordsDir+"/"+fannedOut(commit)] = record
	}
	if signer == nil {
		return shared, nil
	}
	for some := range slices.Chunk(slices.Sorted(maps.Keys(records)), commitsPerStatement) {
		part := map[string][]byte{}
		for _, commit := range some {
			part[commit] = records[commit]
		}
		statement, err := authorship.Encode(part)
		if err != nil {
			return shared, err
		}
		envelope, err := signer.Sign(ctx, statement)
		if err != nil {
			return shared, err
		}
		signatures[signaturesDir+"/"+fannedOut(fmt.Sprintf("%x", sha256.Sum256(envelope)))] = envelope
	}
	maps.Copy(shared, signatures)
	return shared, addLocally(ctx, w.Git(), signedRef, signatures)
}

func ownRecords(ctx context.Context, w workspace.Workspace, commits []string) (map[string][]byte, error) {
	imported, err := commitsUnder(ctx, w, importedRef)
	if err != nil {
		return nil, err
	}
	repo := attribution.Open(w)
	defer repo.Close()
	records := map[string][]byte{}
	for _, commit := range commits {
		// A note that is no record could hold anything, so it stays here.
		if note, err := repo.Note(ctx, commit); err == nil && !imported[commit] && checkRecord(commit, note) == nil {
			records[commit] = note
		}
	}
	return records, ctx.Err()
}

// commitsUnder lists the commits that a notes ref has a file for.
func commitsUnder(ctx context.Context, w workspace.Workspace, ref string) (map[string]bool, error) {
	commit, err := tip(ctx, w.Git(), ref)
	if err != nil {
		return nil, err
	}
	list, err := listFiles(ctx, w.Git(), commit)
	commits := map[string]bool{}
	for _, file := range list {
		commits[strings.ReplaceAll(file.path, "/", "")] = true
	}
	return commits, err
}

// Outbox is what waits for one remote. Its files have the paths that they will have there.
type Outbox struct {
	Workspace workspace.Workspace
	Remote    string
	// Unattended sends without asking for a password.
	Unattended bool
	// Hurried gives [ErrLongFetch] in place of a fetch that is the first, or runs out of time.
	Hurried bool
}

func (o Outbox) git() git.Runner {
	runner := o.Workspace.Git()
	runner.Unattended = o.Unattended
	return runner
}

func (o Outbox) dir() string { return o.Workspace.Private("outbox", "v1", remoteKey(o.Remote)) }

func (o Outbox) path(name string) string { return filepath.Join(o.dir(), filepath.FromSlash(name)) }

// Add queues files. Of sessions it queues the totals, if the team shares those, and the stored sets, if the person [Consents].
func (o Outbox) Add(shared Files, sessions ...string) (err error) {
	for name, content := range shared {
		err = errors.Join(err, files.WriteAtomic(o.path(name), content, files.PrivateFile))
	}
	for _, id := range sessions {
		if o.Workspace.Config.ShareTotals {
			err = errors.Join(err, o.queueTotals(id))
		}
		if Consents(o.Workspace) && !o.isWithdrawn(id) {
			err = errors.Join(err, files.WriteAtomic(o.path(evidenceDir+"/"+escape(id)), nil, files.PrivateFile))
		}
	}
	return err
}

// Waiting counts the records and the evidence sets that are not sent yet.
func (o Outbox) Waiting() (records, sets int) {
	return len(o.list(recordsDir + "/*/*")), len(o.list(evidenceDir + "/*"))
}

func (o Outbox) list(pattern string) []string {
	names, _ := fs.Glob(os.DirFS(o.dir()), pattern) // It fails only on a bad pattern.
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(path.Base(name), ".") })
}

func (o Outbox) read(names []string) (Files, error) {
	contents := Files{}
	for _, name := range names {
		content, err := os.ReadFile(o.path(name))
		if err != nil {
			return nil, err
		}
		contents[name] = content
	}
	return contents, nil
}

func (o Outbox) remove(names ...string) (err error) {
	for _, name := range names {
		err = errors.Join(err, os.Remove(o.path(name)))
		_ = os.Remove(filepath.Dir(o.path(name))) // Fails while the folder holds more.
	}
	return err
}
