package clone

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/trace/trace/attribution/internal/lines"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/journal"
)

// No hook of ours runs before a pre-commit hook. What was staged until then is still among git's loose objects.

const (
	// tick is how finely the times of files and processes are kept.
	tick = 10 * time.Millisecond
	// longestHook bounds a pre-commit hook's run.
	longestHook = 10 * time.Minute
	// mostStaged is how many of the latest loose objects are read.
	mostStaged = 1000
)

// moment is a time that is known only within bounds.
type moment struct{ earliest, latest time.Time }

// began returns when git began the commit. The commit itself tells only the second.
func (r *rewriters) began(ctx context.Context) moment {
	if r.start != nil {
		return *r.start
	}
	second := time.Unix(r.commit.Committer.Time, 0)
	r.start = &moment{second.Add(-tick), second.Add(time.Second)}
	head, err := r.clone.objects.Head(ctx)
	if err != nil || head.ID != r.commit.ID || r.clone.mode != AfterCommit {
		return *r.start
	}
	if started, ok := git.CommitStarted(ctx); ok {
		r.start = &moment{started.Add(-tick), started.Add(tick)}
	}
	return *r.start
}

func (r *rewriters) BeforeHook(ctx context.Context, change objects.Change) (lines.Text, bool) {
	began := r.began(ctx)
	written := r.clone.written(change.Path)
	duringCommit := !written.Before(began.earliest) && written.Sub(began.earliest) < longestHook
	// Staging a text again renews its object's time, but not the time of the object's folder.
	object := filepath.Join(r.clone.ws.CommonDir, "objects", change.New[:2], change.New[2:])
	if !duringCommit || modTime(object).Before(written) || modTime(filepath.Dir(object)).Before(written) {
		return nil, false
	}
	hook, err := files.ReadLimited(r.hookPath(ctx), journal.MaxContent)
	if err != nil {
		return nil, false
	}
	if staged, found := r.earlierVersion(ctx, change, written); found {
		return staged, true
	}
	// Nothing else was staged, so the hook has made the whole change, unless the file was saved just before it ran.
	old, _ := r.clone.objects.Lines(ctx, change.Old)
	isNamed := strings.Contains(string(hook), path.Base(change.Path))
	return old, written.After(began.latest) || (isNamed && !written.Before(began.earliest.Add(tick)))
}

// stagedBlob is a text that was staged since the last commit.
type stagedBlob struct {
	id      string
	written time.Time
	words   map[string]bool
}

// earlierVersion returns the staged text that is most like a committed one, whatever its layout.
func (r *rewriters) earlierVersion(ctx context.Context, change objects.Change, before time.Time) (lines.Text, bool) {
	store := r.clone.objects
	old, _ := store.Lines(ctx, change.Old)
	new, _ := store.Lines(ctx, change.New)
	words := wordsOf(new)
	best := change.Old
	least := distance(wordsOf(old), words) + 1
	for _, blob := range r.stagedBlobs(ctx) {
		d := distance(blob.words, words)
		isAlike := 2*d <= len(blob.words)+len(words)
		if isAlike && d < least && blob.id != change.Old && !blob.written.After(before) {
			best = blob.id
			least = d
		}
	}
	text, _ := store.Lines(ctx, best)
	return text, best != change.Old
}

// stagedBlobs returns the loose blobs that are younger than the commit's parent, and that it does not hold. The latest comes first.
func (r *rewriters) stagedBlobs(ctx context.Context) []stagedBlob {
	if r.staged != nil {
		return r.staged
	}
	r.staged = []stagedBlob{}
	store := r.clone.objects
	parent := &objects.Commit{}
	if len(r.commit.Parents) > 0 {
		if found, err := store.Commit(ctx, r.commit.Parents[0]); err == nil {
			parent = found
		}
	}
	// An amend or a rebase may have renewed the parent since the work was staged.
	written := looseSince(r.clone.ws.CommonDir, time.Unix(parent.Author.Time, 0))
	changes, _ := store.Diff(ctx, parent.Tree, r.commit.Tree) // What is missing explains nothing.
	for _, change := range changes {
		delete(written, change.New)
	}
	ids := slices.SortedFunc(maps.Keys(written), func(a, b string) int { return written[b].Compare(written[a]) })
	for _, id := range ids[:min(len(ids), mostStaged)] {
		// A tree is binary, and a commit is like no file.
		if text, excluded := store.Lines(ctx, id); excluded == "" {
			r.staged = append(r.staged, stagedBlob{id, written[id], wordsOf(text)})
		}
	}
	return r.staged
}

// looseSince returns the times of the objects that git has written from a time on.
func looseSince(commonDir string, since time.Time) map[string]time.Time {
	written := map[string]time.Time{}
	root := filepath.Join(commonDir, "objects")
	folders, _ := os.ReadDir(root)
	for _, folder := range folders {
		dir := filepath.Join(root, folder.Name())
		if len(folder.Name()) != 2 || modTime(dir).Before(since) {
			continue
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			id := folder.Name() + entry.Name()
			at := modTime(filepath.Join(dir, entry.Name()))
			if objects.IsID(id) && !at.Before(since) {
				written[id] = at
			}
		}
	}
	return written
}

func wordsOf(text lines.Text) map[string]bool {
	words := map[string]bool{}
	for _, key := range text {
		for word := range strings.FieldsFuncSeq(key, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }) {
			words[word] = true
		}
	}
	return words
}

// distance counts the words that only one of two sets has.
func distance(a, b map[string]bool) int {
	shared := 0
	for word := range a {
		if b[word] {
			shared++
		}
	}
	return len(a) + len(b) - 2*shared
}
