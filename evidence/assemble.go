// Package evidence turns a session stream into an evidence set, and reads sets back.
//
// A set is a folder with an in-toto statement and the materials that it lists.
// [Assemble] writes one. [Open] reads one and trusts nothing in it. Package
// collect makes the stream, sign signs a set, and controlplane uploads it.
package evidence

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/evidence/internal/document"
	"github.com/trace/trace/evidence/internal/pointer"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/stream"
)

// ErrUnredacted means that a stream lacks the stamp of trace-redact.
var ErrUnredacted = errors.New("the session stream was not redacted: put trace-redact just before trace-assemble, or set CHAINLOOP_TRACE_NO_REDACT=1 for a set that stays on this machine")

// Options changes how a set is assembled.
type Options struct {
	// UnsafeAllowUnredacted accepts a stream that may hold secrets. The set is
	// then marked, and is never shared or uploaded.
	UnsafeAllowUnredacted bool
	// Earlier is what shortened the stream, if anything did.
	Earlier *Earlier
	// Stored, if set, is told the digest of the session document once the set is in place.
	Stored func(digest string)
}

// RedactionOff reports whether CHAINLOOP_TRACE_NO_REDACT is set to a true value.
func RedactionOff(env tracecore.Env) bool {
	off, _ := strconv.ParseBool(env.Get("CHAINLOOP_TRACE_NO_REDACT"))
	return off
}

// Assemble reads a stream and writes its set into dir, in bounded memory. The
// same stream gives the same bytes. An earlier set in dir is replaced in one
// step, and stays as it was if anything fails.
func Assemble(ctx context.Context, r io.Reader, dir string, options Options) error {
	reader, err := stream.NewReader(r)
	if err != nil {
		return err
	}
	spool, err := newSpool(dir)
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", dir, err)
	}
	defer spool.close()
	a := &assembly{session: reader.Header.Session, earlier: options.Earlier, spool: spool, digests: map[string]string{}, streams: map[string][]section{}}
	for {
		record, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err = cmp.Or(err, ctx.Err()); err == nil {
			err = a.add(record)
		}
		if err != nil {
			return err
		}
	}
	if a.end.Redaction == nil {
		if !options.UnsafeAllowUnredacted {
			return ErrUnredacted
		}
		a.document.Warnings = append(a.document.Warnings, "Redaction was switched off: this evidence may hold secrets.")
	}
	if err := a.complete(); err != nil {
		return err
	}
	if err := a.store(ctx, dir); err != nil {
		return fmt.Errorf("storing the evidence in %s: %w", dir, err)
	}
	if options.Stored != nil {
		options.Stored(a.digest)
	}
	return nil
}

// assembly is a set in the making. Its bulk waits in the spool.
type assembly struct {
	session  string
	document Document
	git      stream.Git
	changes  *stream.Changes
	end      stream.End

	digest    string // of the written document
	earlier   *Earlier
	spool     *spool
	order     []string // of the streams
	streams   map[string][]section
	pending   *stream.Material // more of its files may follow
	materials []spooledMaterial
	digests   map[string]string // by material id
}

func (a *assembly) add(record stream.Record) error {
	switch record.Type {
	case stream.EntryType:
		return a.addEntry(record)
	case reusedType:
		if a.earlier == nil {
			return errors.New("the session stream refers to an earlier set that was not given")
		}
		reused, err := a.earlier.resolve(record)
		a.addSection(reused.stream, reused.section)
		return err
	case stream.MaterialType:
		var material stream.Material
		if err := record.Decode(&material); err != nil {
			return err
		}
		return a.addMaterial(material)
	case stream.SummaryType:
		a.document.Summary = stream.Summary{}
		return record.Decode(&a.document.Summary)
	case stream.GitType:
		a.git = stream.Git{}
		return record.Decode(&a.git)
	case stream.ChangesType:
		a.changes = &stream.Changes{}
		return record.Decode(a.changes)
	case stream.WarningType:
		var warning stream.Warning
		err := record.Decode(&warning)
		if !slices.Contains(a.document.Warnings, warning.Text) {
			a.document.Warnings = append(a.document.Warnings, warning.Text)
		}
		return err
	case stream.EndType:
		return cmp.Or(record.Decode(&a.end), a.flushMaterial())
	}
	return nil
}

func (a *assembly) addEntry(record stream.Record) error {
	entry, err := record.Entry()
	if err != nil {
		return err
	}
	if len(entry.Entry) == 0 || entry.Entry[0] != '{' {
		return errors.New("an entry of the session stream is not a JSON object")
	}
	added, err := a.spool.add(entry.Entry, []byte("\n"))
	a.addSection(cmp.Or(entry.Stream, agent.MainStream), added)
	return err
}

func (a *assembly) addSection(name string, added section) {
	sections := a.streams[name]
	if last := len(sections) - 1; last >= 0 && sections[last].end == added.start && !sections[last].earlier && !added.earlier {
		sections[last].end = added.end
		return
	}
	if sections == nil {
		a.order = append(a.order, name)
	}
	a.streams[name] = append(sections, added)
}

func (a *assembly) writeEntries(next document.Next) error {
	for _, name := range a.order {
		if err := a.writeStream(next, name); err != nil {
			return err
		}
	}
	return nil
}

func (a *assembly) writeStream(next document.Next, name string) error {
	const worthCopying = 64 << 10
	writeLine := func(line []byte) error {
		_, err := next(name).Write(pointer.Resolve(bytes.TrimSuffix(line, []byte(",")), a.digests))
		return err
	}
	var waiting []io.Reader
	for _, part := range a.streams[name] {
		size := part.end - part.start
		switch {
		case !part.earlier:
			waiting = append(waiting, part.in(a.spool.file))
		case len(a.digests) > 0 || size < worthCopying:
			waiting = append(waiting, part.in(a.earlier.file), strings.NewReader("\n"))
		default:
			// With no material there is no pointer to resolve, so these entries stay as they are.
			if err := eachLine(waiting, writeLine); err != nil {
				return err
			}
			waiting = nil
			if _, err := io.CopyN(next(name), part.in(a.earlier.file), size); err != nil {
				return err
			}
		}
	}
	return eachLine(waiting, writeLine)
}

func (a *assembly) complete() error {
	doc := &a.document
	if doc.SchemaVersion == "" || doc.Agent.Name == "" || doc.Session.ID == "" || doc.Session.DurationSeconds < 0 {
		return errors.New("the session stream has no valid summary: pipe in the whole output of `trace-hook session`")
	}
	doc.Git = GitContext{Repository: a.git.Repository, Branch: a.git.Branch, WorkDir: a.git.WorkDir}
	if a.changes != nil {
		doc.Changes = &a.changes.Code
		for _, commit := range a.changes.Commits {
			doc.Git.Commits = append(doc.Git.Commits, commit.ID+" "+commit.Subject)
			doc.Git.CommitStart = cmp.Or(doc.Git.CommitStart, commit.ID)
			doc.Git.CommitEnd = commit.ID
			doc.Git.CommitCount++
		}
	}
	return a.spool.out.Flush()
}
