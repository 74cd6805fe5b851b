package session

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/conversation"
	"github.com/trace/trace/tracecore/stream"
)

// TotalsFrom is a store of sessions of which only a summary is known. It lists them by id, for every lookup.
type TotalsFrom func(ctx context.Context) (map[string]stream.Summary, error)

func (list TotalsFrom) ids(ctx context.Context) ([]string, error) {
	all, err := list(ctx)
	if err != nil {
		err = fmt.Errorf("the shared totals cannot be listed: %w", err)
	}
	return slices.Sorted(maps.Keys(all)), err
}

func (list TotalsFrom) find(ctx context.Context, id string) (holder, error) {
	all, err := list(ctx)
	if err != nil {
		return nil, err
	}
	summary, ok := all[id]
	if !ok {
		return nil, ErrUnknown
	}
	return totals{summary}, nil
}

type totals struct{ shared stream.Summary }

func (t totals) fingerprint() string {
	data, _ := agent.Marshal(t.shared) // It was read from JSON.
	return string(data)
}

func (t totals) summary(_ context.Context, redactor Redactor) (Summary, error) {
	return redactSummary(Summary{Summary: t.shared, Source: Totals}, redactor)
}

func (t totals) read(context.Context, Redactor, func(conversation.Message) error) (*Session, error) {
	return nil, fmt.Errorf("%w: only its totals were shared", ErrUnknown)
}
