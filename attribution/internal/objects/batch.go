package objects

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/trace/trace/tracecore/git"
)

const maxPrefetched = 4 << 20

// Batch is a [Source] that reads git's files where it can. For the rest it talks to one git cat-file process, started on first use.
type Batch struct {
	loose Loose
	packs packs
	// sparePacks reads the same packs for another goroutine.
	sparePacks packs
	// foundByGit counts the objects that only git could read.
	foundByGit int
	runner     git.Runner
	process    *git.Process
	stop       context.CancelFunc
	out        *bufio.Reader
	ready      map[string][]byte
	readyBytes int
	// asked lists the prefetched objects whose answers are still to be read, and awaited holds the same.
	asked   []string
	awaited map[string]bool
	// large holds the objects that were found to be above maxPrefetched.
	large map[string]bool
	// sent is closed when git has been given all those questions.
	sent chan struct{}
	// checked is the latest id that was found to be a commit. A kept reader asks for the same ref again and again.
	checked string
}

// NewBatch returns a source that never fetches: in a partial clone, what is absent is missing.
func NewBatch(runner git.Runner, loose Loose) *Batch {
	b := &Batch{loose: loose, runner: Offline(runner), ready: map[string][]byte{}, awaited: map[string]bool{}, large: map[string]bool{}}
	if loose.CommonDir != "" {
		b.packs.dir = filepath.Join(loose.CommonDir, "objects", "pack")
		b.sparePacks.dir = b.packs.dir
	}
	return b
}

// Offline returns a runner that sees objects as they are stored, and asks no remote for any.
func Offline(runner git.Runner) git.Runner {
	return runner.With("GIT_NO_LAZY_FETCH=1", "GIT_NO_REPLACE_OBJECTS=1", "GIT_ALLOW_PROTOCOL=none")
}

// Resolve returns the id of the commit that a revision names.
func (b *Batch) Resolve(ctx context.Context, rev string) (string, error) {
	id, absent := b.loose.resolve(rev)
	if absent {
		return "", cmp.Or(ctx.Err(), fs.ErrNotExist)
	}
	if id != "" && id == b.checked {
		return id, nil
	}
	if object := b.stored(id, maxStructure); object.kind == "commit" {
		b.ready[id] = object.data
		b.checked = id
		return id, nil
	}
	if !strings.HasPrefix(rev, ":/") {
		rev += "^{commit}"
	}
	id, data, err := b.ask(ctx, rev, maxStructure)
	if err == nil {
		b.ready[id] = data
		b.checked = id
	}
	return id, err
}

// Object returns the content of an object.
func (b *Batch) Object(ctx context.Context, id string, limit int64) ([]byte, error) {
	if b.awaited[id] {
		b.receive(ctx, id)
	}
	if b.large[id] && limit <= maxPrefetched {
		return nil, ErrTooLarge
	}
	if data, ok := b.ready[id]; ok && int64(len(data)) <= limit {
		delete(b.ready, id)
		b.readyBytes -= len(data)
		return data, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if object := b.stored(id, limit); object.kind != "" {
		return object.data, nil
	}
	_, data, err := b.ask(ctx, id, limit)
	if err == nil {
		b.foundByGit++
	}
	return data, err
}

// stored reads an object without git. A commit hook mostly needs loose ones, and then opens no pack.
func (b *Batch) stored(id string, limit int64) unpacked {
	if id == "" {
		return unpacked{}
	}
	if b.packs.listed {
		if object := b.packs.object(id, limit); object.kind != "" {
			return object
		}
	}
	if kind, data := b.loose.object(id, limit); kind != "" {
		return unpacked{kind, data}
	}
	return b.packs.object(id, limit)
}

func (b *Batch) inFiles(id string) bool {
	return b.packs.locate(id).pack != nil || b.loose.has(id)
}

// readsFiles reports whether most objects come without git. They do not in a clone that borrows another's.
func (b *Batch) readsFiles() bool {
	const few = 16
	return b.packs.dir != "" && b.foundByGit < few
}

// Prefetch asks for many objects at once, which costs far less than one exchange each. It waits for no answer.
func (b *Batch) Prefetch(ctx context.Context, ids []string) {
	if len(ids) < 2 || b.readsFiles() || b.start(ctx) != nil {
		return
	}
	var questions strings.Builder
	for _, id := range ids {
		if _, ready := b.ready[id]; !ready && !b.awaited[id] && !b.large[id] && IsID(id) {
			b.awaited[id] = true
			b.asked = append(b.asked, id)
			questions.WriteString(id + "\n")
		}
	}
	if questions.Len() == 0 {
		return
	}
	earlier := b.sent
	sent := make(chan struct{})
	b.sent = sent
	go func(in io.Writer) {
		defer close(sent)
		if earlier != nil {
			<-earlier
		}
		_, _ = io.WriteString(in, questions.String()) // A failed write shows as a failed read.
	}(b.process.Stdin)
}

// receive reads the answers to prefetches up to that for an object, or all of them for "".
// What fails or does not fit is asked for again when it is needed.
func (b *Batch) receive(ctx context.Context, last string) {
	const mostReady = 64 << 20
	if len(b.asked) == 0 {
		return
	}
	defer b.stopWith(ctx)()
	for id := ""; len(b.asked) > 0 && (id != last || last == ""); {
		id = b.asked[0]
		b.asked = b.asked[1:]
		delete(b.awaited, id)
		_, data, err := b.read(maxPrefetched)
		if errors.Is(err, ErrTooLarge) {
			b.large[id] = true
		}
		if err != nil {
			continue
		}
		if b.readyBytes > mostReady {
			clear(b.ready)
			b.readyBytes = 0
		}
		b.ready[id] = data
		b.readyBytes += len(data)
	}
}

// Close ends the process, and lets go of git's files. The next read starts again.
func (b *Batch) Close() error {
	b.packs.close()
	b.sparePacks.close()
	if b.process == nil {
		return nil
	}
	err := b.process.Wait()
	b.stop()
	b.process = nil
	b.asked = nil
	b.sent = nil
	clear(b.awaited)
	return err
}

// stopWith ends the process if the context ends before the returned function is called.
func (b *Batch) stopWith(ctx context.Context) (done func()) {
	detach := context.AfterFunc(ctx, b.stop)
	return func() {
		if !detach() {
			_ = b.Close() // It was killed, perhaps after its answer, and must not get the next question.
		}
	}
}

func (b *Batch) start(ctx context.Context) error {
	if b.process != nil || ctx.Err() != nil {
		return ctx.Err()
	}
	// The process outlives the call that starts it.
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	process, err := b.runner.With("LC_ALL=C").Start(life, "cat-file", "--batch")
	if err != nil {
		stop()
		return err
	}
	b.process = process
	b.stop = stop
	b.out = bufio.NewReaderSize(process.Stdout, 64<<10)
	return nil
}

func (b *Batch) ask(ctx context.Context, name string, limit int64) (string, []byte, error) {
	if strings.ContainsAny(name, "\r\n\x00") {
		return "", nil, fs.ErrNotExist
	}
	b.receive(ctx, "")
	if err := b.start(ctx); err != nil {
		return "", nil, err
	}
	defer b.stopWith(ctx)()
	_, _ = io.WriteString(b.process.Stdin, name+"\n") // A failed write shows as a failed read.
	id, data, err := b.read(limit)
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return id, data, err
}

func (b *Batch) read(limit int64) (string, []byte, error) {
	header, err := b.out.ReadString('\n')
	if err != nil {
		return "", nil, b.died(err)
	}
	id, _, _ := strings.Cut(header, " ")
	size, err := strconv.ParseInt(header[strings.LastIndexByte(header, ' ')+1:len(header)-1], 10, 64)
	if err != nil || size < 0 {
		return "", nil, fs.ErrNotExist
	}
	if size > limit {
		if _, err := io.CopyN(io.Discard, b.out, size+1); err != nil {
			return "", nil, b.died(err)
		}
		return id, nil, ErrTooLarge
	}
	data := make([]byte, size+1)
	if _, err := io.ReadFull(b.out, data); err != nil {
		return "", nil, b.died(err)
	}
	return id, data[:size], nil
}

// died explains an early end. Git also exits on an object that is corrupt or that it may not fetch.
func (b *Batch) died(cause error) error {
	err := b.Close()
	failed, ok := errors.AsType[*git.Error](err)
	if !ok {
		return errors.Join(cause, err)
	}
	for _, sign := range []string{"promisor", "corrupt", "inflate", "unable to stream", "unable to read", "upstream", "only has"} {
		if strings.Contains(failed.Stderr, sign) {
			return fmt.Errorf("%w: %w", err, fs.ErrNotExist)
		}
	}
	return err
}
