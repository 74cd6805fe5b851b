package agent

import (
	"context"
	"time"

	"github.com/trace/trace/tracecore"
)

// SessionLister is a provider that can find the sessions which its agent keeps
// on this machine, with or without our hooks. Their files come from Locate, or
// from an [Exporter] where Locate finds none. Their edits come from a
// [CallLister], and their usage from Read, which must set Response.Time.
type SessionLister interface {
	// Sessions lists each root session once, with its ID, Agent and, where
	// there are such, Transcript and Home. It reads only the start of each file.
	// An agent that was never used has no sessions, which is no error.
	Sessions(ctx context.Context, env tracecore.Env) ([]Session, error)
}

// StoreLister stands in for [SessionLister] where Locate would search the
// agent's whole store again for each session, or the store is a database.
type StoreLister interface {
	// Stored lists each root session once, with its sources.
	Stored(ctx context.Context, env tracecore.Env) ([]StoredSession, error)
}

// StoredSession is a session as its agent keeps it.
type StoredSession struct {
	Transcript
	// Revision changes whenever the session does. It is needed only where sessions share a file.
	Revision string
}

// UsageReader is a provider that finds a session's requests faster than Read does.
type UsageReader interface {
	// Usage returns the Responses of Read. It may add those that a fork
	// inherited, marked as Copied and with the ids that they have in the parent.
	Usage(ctx context.Context, transcript Transcript) ([]Response, error)
}

// PastCallLister is a provider whose transcript says more about a call than
// [CallLister] and the messages of Read do.
type PastCallLister interface {
	// PastCalls returns all file and shell calls that ran, in order.
	PastCalls(ctx context.Context, transcript Transcript) ([]PastCall, error)
}

// PastCall is a call as a transcript tells it afterwards.
type PastCall struct {
	Call
	// Asked is when the model asked for the call, and Asker which model that was.
	Asked time.Time
	Asker string
	// Created is set where the agent reports that the call's one file was new.
	Created bool
	// Hunks are the change to that file. They stand in for a missing Original.
	Hunks []Hunk
}

// Hunk is one part of a unified diff. Its white space may differ from the file's.
type Hunk struct {
	// OldStart is the 1-based line of the old file at which it begins.
	OldStart int
	// Lines each start with a space, "-" or "+", and have no line end.
	Lines []string
}
