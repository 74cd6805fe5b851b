package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/trace/trace/tracecore/conversation"
	"github.com/trace/trace/tracecore/workspace"
)

// ErrUnknown means that no store holds a session, though a commit record may name it.
var ErrUnknown = errors.New("no such session here")

// Redactor removes secrets. Module redact has all that it takes.
type Redactor interface {
	Text(text string) string
	JSON(value []byte) []byte
	// Stream copies a session stream. It may keep files of its own in the scratch folder.
	Stream(out io.Writer, in io.Reader, scratch string) error
}

// Options say where a [Reader] looks, and how it redacts.
type Options struct {
	// Stores are tried in order, so the freshest comes first.
	Stores []Store
	// Redactor is called at the first need, since making one takes time.
	Redactor func() (Redactor, error)
	// Cache, unless it is zero, keeps summaries between runs in its trace directory.
	// Rules must change whenever the redactor's rules do.
	Cache workspace.Workspace
	Rules string
}

// Reader finds sessions. It is for one goroutine.
type Reader struct {
	stores   []Store
	redactor func() (Redactor, error)
	cache    func() *cache
	warnings []string
}

// NewReader returns a reader. It reads nothing yet.
func NewReader(options Options) *Reader {
	return &Reader{
		stores:   options.Stores,
		redactor: sync.OnceValues(options.Redactor),
		cache:    sync.OnceValue(func() *cache { return openCache(options.Cache, options.Rules) }),
	}
}

// Warnings names the sessions that could not be read, and why.
func (r *Reader) Warnings() []string { return slices.Clone(r.warnings) }

func (r *Reader) warn(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.warnings, text) {
		r.warnings = append(r.warnings, text)
	}
}

// List returns every session, newest first. Progress is as for [Reader.Summaries].
func (r *Reader) List(ctx context.Context, progress func(sessions int)) ([]Summary, error) {
	if _, err := r.redactor(); err != nil {
		return nil, err
	}
	ids := r.ids(ctx)
	r.cache().keepOnly(ids)
	newestFirst := func(a, b Summary) int {
		return cmp.Or(b.Session.StartedAt.Compare(a.Session.StartedAt), cmp.Compare(a.Session.ID, b.Session.ID))
	}
	return slices.SortedFunc(maps.Values(r.Summaries(ctx, ids, progress)), newestFirst), ctx.Err()
}

// Summaries describes those of the sessions that a store holds. It reads only the ones
// that changed since it last did. Progress, which may be nil, is told how many are done.
func (r *Reader) Summaries(ctx context.Context, ids []string, progress func(sessions int)) map[string]Summary {
	found := map[string]Summary{}
	for i, id := range ids {
		for place := range r.holders(ctx, id) {
			summary, err := r.summary(ctx, id, place)
			if err == nil {
				found[id] = summary
				break
			}
			r.warn("session %s: %v", id, err)
		}
		if progress != nil {
			progress(i + 1)
		}
	}
	if len(ids) > 0 {
		r.warnOfPrices()
		r.cache().save()
	}
	return found
}

func (r *Reader) summary(ctx context.Context, id string, place holder) (Summary, error) {
	state := place.fingerprint()
	if summary, ok := r.cache().get(id, state); ok {
		return summary, nil
	}
	redactor, err := r.redactor()
	if err != nil {
		return Summary{}, err
	}
	summary, err := place.summary(ctx, redactor)
	if err == nil {
		r.noteUnpriced(ctx, &summary, place)
		r.cache().put(id, state, summary)
	}
	return summary, err
}

// Resolve returns the id that starts with a prefix, if only one does.
func (r *Reader) Resolve(ctx context.Context, prefix string) (string, error) {
	for range r.holders(ctx, prefix) {
		return prefix, nil
	}
	matches := slices.DeleteFunc(r.ids(ctx), func(id string) bool { return prefix == "" || !strings.HasPrefix(id, prefix) })
	switch len(matches) {
	case 0:
		return "", unknown(prefix)
	case 1:
		return matches[0], nil
	}
	return "", fmt.Errorf("%d sessions start with %q: give more of the id (trace sessions lists them)", len(matches), prefix)
}

func unknown(id string) error {
	return fmt.Errorf("%w: %q (trace sessions lists them)", ErrUnknown, id)
}

// Load reads a whole session from the first store that has it in good order.
func (r *Reader) Load(ctx context.Context, id string) (*Session, error) {
	var failure error
	for place := range r.holders(ctx, id) {
		var messages []conversation.Message
		session, err := r.read(ctx, id, place, func(m conversation.Message) error {
			messages = append(messages, m)
			return nil
		})
		if err == nil {
			r.warnOfPrices()
			r.noteUnpriced(ctx, &session.Summary, place)
			session.Messages = messages
			session.restoreWords()
			return session, nil
		}
		failure = cmp.Or(failure, err)
	}
	return nil, cmp.Or(failure, ctx.Err(), unknown(id))
}

// Stream visits the messages of a session in the first store that has it, without
// keeping them. It returns the rest of the session, or the first error of visit.
func (r *Reader) Stream(ctx context.Context, id string, visit func(conversation.Message) error) (*Session, error) {
	for place := range r.holders(ctx, id) {
		return r.read(ctx, id, place, visit)
	}
	return nil, cmp.Or(ctx.Err(), unknown(id))
}

func (r *Reader) read(ctx context.Context, id string, place holder, visit func(conversation.Message) error) (*Session, error) {
	redactor, err := r.redactor()
	if err != nil {
		return nil, err
	}
	var prompts []conversation.Message
	session, err := place.read(ctx, redactor, func(m conversation.Message) error {
		if m.Prompt() != "" {
			prompts = append(prompts, m)
		}
		return visit(m)
	})
	if err != nil {
		return nil, fmt.Errorf("session %s: %w", id, err)
	}
	session.FirstPrompt = headline(firstPrompt(prompts, session.Session.StartedAt))
	return session, nil
}

// holders yields the copies of a session, in the order of the stores.
func (r *Reader) holders(ctx context.Context, id string) iter.Seq[holder] {
	return func(yield func(holder) bool) {
		for _, store := range r.stores {
			if ctx.Err() != nil {
				return
			}
			place, err := store.find(ctx, id)
			if err == nil && !yield(place) {
				return
			}
			if err != nil && !errors.Is(err, ErrUnknown) {
				r.warn("session %s: %v", id, err)
			}
		}
	}
}

// ids returns the sorted ids of all sessions. A set's folder does not count beside the id that it is named after.
func (r *Reader) ids(ctx context.Context) []string {
	var all []string
	taken := map[string]bool{}
	for _, store := range r.stores {
		ids, err := store.ids(ctx)
		if err != nil {
			r.warn("%v", err)
		}
		for _, id := range ids {
			if folder := workspace.SafeName(id); !taken[folder] {
				taken[folder] = true
				all = append(all, id)
			}
		}
	}
	slices.Sort(all)
	return all
}
