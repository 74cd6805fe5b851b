package share

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
	"github.com/trace/trace/team/internal/authorship"
	"github.com/trace/trace/tracecore/workspace"
)

const maxEnvelope = 1 << 20

// Received is what a fetch brought.
type Received struct {
	Records int // those that are new to this clone
	// Refused names each file that was not taken, and why.
	Refused []string
	// Forgotten lists the sessions of this clone that someone else has just had forgotten. Our own copy stays.
	Forgotten []string
	// Dropped counts the fetched sets that were deleted or forgotten, and are now gone from this clone.
	Dropped int
}

// Receive fetches a remote, given by name or URL, and adds its records to the
// local notes. A record that the clone has already is never replaced.
func Receive(ctx context.Context, w workspace.Workspace, remote string) (Received, error) {
	earlierSets, err := listRefs(ctx, w.Git(), mirror(remote, evidencePrefix))
	if err == nil {
		err = fetch(ctx, w.Git(), w.Config, remote, recordsRef, statementsRef, evidencePrefix)
	}
	if err == nil {
		_, err = fetched(ctx, w.Git(), remote, recordsRef)
	}
	if err != nil {
		return Received{}, err
	}
	known, err := commitsUnder(ctx, w, record.NotesRef)
	if err != nil {
		return Received{}, err
	}
	shared, refused, err := readRef(ctx, w, mirror(remote, recordsRef), func(dir, id string) bool { return dir == recordsDir && !known[id] })
	if err != nil {
		return Received{}, err
	}
	notes := map[string][]byte{}
	for name, content := range shared {
		notes[strings.TrimPrefix(name, recordsDir+"/")] = content
	}
	// In this order, a kill between the two cannot make another's record pass for ours.
	if err = addLocally(ctx, w.Git(), importedRef, notes); err == nil {
		err = addLocally(ctx, w.Git(), record.NotesRef, notes)
	}
	_, _, _ = Signatures(ctx, w, map[string]bool{}) // This indexes them for trace verify, which reports a failure.
	received := Received{Records: len(notes)}
	dropErr := received.dropDeleted(ctx, w, remote, earlierSets)
	badSets, setsErr := checkNewSets(ctx, w, remote, earlierSets)
	received.Refused = append(refused, badSets...)
	return received, errors.Join(err, dropErr, setsErr)
}

// Forward queues what a fetched fork has and the outbox's remote lacks, with the signatures that it came with.
func (o Outbox) Forward(ctx context.Context, fork string) error {
	commit, err := fetched(ctx, o.Workspace.Git(), o.Remote, recordsRef)
	if err != nil {
		return err
	}
	list, err := listFiles(ctx, o.Workspace.Git(), commit)
	if err != nil {
		return err
	}
	there := map[string]bool{}
	for _, file := range list {
		there[file.path] = true
	}
	shared, _, err := readRef(ctx, o.Workspace, mirror(fork, recordsRef), func(dir, id string) bool { return !there[dir+"/"+fannedOut(id)] })
	return errors.Join(err, o.Add(shared), o.forwardVouches(ctx, fork))
}

// readRef returns the wanted files of a records ref that are well formed, and names the others.
func readRef(ctx context.Context, w workspace.Workspace, ref string, wanted func(dir, id string) bool) (shared Files, refused []string, err error) {
	commit, err := tip(ctx, w.Git(), ref)
	if err != nil {
		return nil, nil, err
	}
	list, err := listFiles(ctx, w.Git(), commit)
	if err != nil {
		return nil, nil, err
	}
	repo := attribution.Open(w)
	defer repo.Close()
	shared = Files{}
	for _, file := range list {
		dir, id, err := checkPlace(file)
		if err == nil && wanted(dir, id) {
			var content []byte
			content, err = repo.Content(ctx, commit, file.path)
			if err == nil {
				err = checkContent(dir, id, content)
			}
			if err == nil {
				shared[file.path] = content
			}
		}
		if err != nil {
			refused = append(refused, fmt.Sprintf("%.200q: %v", file.path, err))
		}
	}
	return shared, refused, ctx.Err()
}

func checkPlace(file treeFile) (dir, id string, err error) {
	dir, name, _ := strings.Cut(file.path, "/")
	limit, known := map[string]int64{recordsDir: record.MaxSize, signaturesDir: maxEnvelope}[dir]
	switch {
	case !known || !isFannedOut(name) || !file.regular:
		return "", "", errors.New("it is not a record or a signature")
	case file.size > limit:
		return "", "", fmt.Errorf("it is larger than %d MiB", limit>>20)
	}
	return dir, strings.Replace(name, "/", "", 1), nil
}

func checkContent(dir, id string, content []byte) error {
	if dir == recordsDir {
		return checkRecord(id, content)
	}
	_, err := authorship.Claimed(content)
	return err
}

func checkRecord(commit string, note []byte) error {
	parsed, err := record.Parse(note)
	if err == nil && parsed.Commit != commit {
		err = fmt.Errorf("the record belongs to commit %.12s", parsed.Commit)
	}
	return err
}
