package collect

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/trace/trace/evidence/internal/content"
	"github.com/trace/trace/evidence/internal/pointer"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/prices"
	"github.com/trace/trace/tracecore/stream"
	"github.com/trace/trace/tracecore/workspace"
)

// WriteStream writes the session as a stream, in bounded memory. It reads no
// clock, so the same files give the same bytes. A missing transcript or a bad
// capture, image or skill costs a warning in the stream, not an error.
func (s Session) WriteStream(ctx context.Context, w io.Writer) error {
	if s.Workspace.Withheld(s.State.ID) == workspace.Forgotten {
		return fmt.Errorf("session %s was forgotten", s.State.ID)
	}
	e := newEmitter(w, s)
	e.recorded = true
	var captures []captureFile
	err := s.locked(ctx, func() (err error) {
		s.catchUp(ctx, e.warn)
		captures, err = s.chooseCaptures(e.warn)
		if err != nil {
			return err
		}
		e.transcript, err = s.copied()
		return err
	})
	if err != nil {
		return err
	}
	if _, err := os.Stat(s.path(earlierDir)); err == nil {
		e.warn("The agent replaced its transcript with a much shorter one: earlier messages may be missing.")
	}
	return e.write(ctx, captures)
}

// catchUp copies what the agent has written since its last hook.
func (s Session) catchUp(ctx context.Context, warn warner) {
	if s.withheld() {
		warn("Recording was switched off during this session: the conversation ends before that.")
		return
	}
	if s.extendCopy(ctx, compareAll) != nil {
		warn("The agent's transcript could not be read in full: the conversation may end early.")
	}
	if s.export(ctx) != nil {
		warn("The agent did not export the session: the conversation may end early.")
	}
	if s.keepCaptures() != nil {
		warn("The spec folder could not be read: captures may be missing.")
	}
}

// WriteTranscript writes the session in one of an agent's transcript files as
// a stream. It needs no set-up and keeps nothing. If the folder dir is in a
// repository, the stream describes that repository's HEAD.
func WriteTranscript(ctx context.Context, w io.Writer, provider agent.Provider, file, dir string, env tracecore.Env) error {
	if !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	info, err := os.Stat(file)
	if err != nil {
		return fmt.Errorf("cannot read the transcript: %w", err)
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s: %w: name the session's transcript file", file, files.ErrNotRegular)
	}
	transcript := agent.Transcript{Session: agent.Session{Transcript: file}}
	transcript.Sources, err = provider.Locate(transcript.Session, env)
	if err != nil {
		return err
	}
	id, err := sessionID(ctx, provider, transcript, env)
	if err != nil {
		return err
	}
	session := Session{Workspace: workspace.Outside(dir, "", env), Provider: provider}
	if checkout, err := git.Find(dir); err == nil {
		session.Workspace.Checkout = checkout
	}
	session.State.ID = cmp.Or(id, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)), "session")
	session.State.FirstSeen = info.ModTime()
	e := newEmitter(w, session)
	e.transcript = transcript
	return e.write(ctx, nil)
}

// sessionID is needed for the header, before the transcript is read. The start of each file mostly tells it.
func sessionID(ctx context.Context, provider agent.Provider, transcript agent.Transcript, env tracecore.Env) (string, error) {
	const enough = 1 << 20
	var starts []span
	large := false
	for _, source := range transcript.Sources {
		if info, err := os.Stat(source.Path); err == nil && filepath.IsLocal(source.Name) {
			starts = append(starts, span{source: source, end: min(info.Size(), enough)})
			large = large || info.Size() > enough
		}
	}
	if large {
		if scratch, err := os.MkdirTemp(env.Get("TMPDIR"), "trace-"); err == nil {
			read, err := summarizeSpans(ctx, provider, transcript.Session, starts, scratch)
			_ = os.RemoveAll(scratch)
			if err == nil && read.SessionID != "" {
				return read.SessionID, nil
			}
		}
	}
	read, err := summarize(ctx, provider, transcript)
	return read.SessionID, err
}

// emitter writes one stream. A material comes before the first pointer to it.
type emitter struct {
	session    Session
	recorded   bool // the session has private state
	transcript agent.Transcript
	out        *stream.Writer
	copies     pointer.Finder
	materials  int
	entries    int
	images     int
	warnings   []string
}

func newEmitter(w io.Writer, session Session) *emitter {
	session.State.Agent = cmp.Or(session.State.Agent, session.Provider.Info().Name)
	e := &emitter{session: session, out: stream.NewWriter(w)}
	if unwrapper, ok := session.Provider.(agent.Unwrapper); ok {
		e.copies.Unwrap = unwrapper.Unwrap
	}
	return e
}

func (e *emitter) warn(format string, args ...any) {
	const maxWarnings = 100
	if len(e.warnings) >= maxWarnings {
		return
	}
	if text := fmt.Sprintf(format, args...); !slices.Contains(e.warnings, text) {
		e.warnings = append(e.warnings, text)
	}
}

func (e *emitter) write(ctx context.Context, captures []captureFile) error {
	state := e.session.State
	if err := e.out.Header(state.Agent, state.ID); err != nil {
		return err
	}
	// Only a source outside the repository makes us read the transcript twice.
	touched := sync.OnceValue(func() []string {
		read, _ := summarize(ctx, e.session.Provider, e.transcript)
		return read.Files
	})
	for _, file := range captures {
		if err := e.capture(file, touched); err != nil {
			return err
		}
	}
	read, err := e.conversation(ctx)
	if err == nil && e.recorded {
		err = e.notes(e.session.path(notesFile))
	}
	if err == nil {
		err = e.skills(read)
	}
	if err != nil {
		return err
	}
	table, err := prices.Load(e.session.Workspace.Env)
	if err != nil {
		e.warn("The user's price file does not parse: the cost uses the built-in prices.")
	}
	if err := e.out.Write(stream.SummaryType, describe(state, read, table.Cost, e.warn)); err != nil {
		return err
	}
	return e.finish(ctx)
}

func (e *emitter) conversation(ctx context.Context) (read agent.Summary, err error) {
	if len(e.transcript.Sources) > 0 {
		read, err = e.session.Provider.Read(ctx, e.transcript, e.entry)
		if err != nil {
			return read, fmt.Errorf("reading the transcript of session %s: %w", e.session.State.ID, err)
		}
	}
	if len(e.transcript.Sources) == 0 {
		e.warn("No transcript was found for this session: the evidence holds no conversation.")
	} else if e.entries == 0 {
		e.warn("The transcript has no entry that can be read: the evidence holds no conversation.")
	}
	for _, text := range read.Warnings {
		e.warn("%s", text)
	}
	return read, nil
}

func (e *emitter) entry(entry agent.Entry) error {
	for _, image := range entry.Pasted {
		if err := e.pastedImage(image); err != nil {
			return err
		}
	}
	data := []byte(entry.JSON)
	if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	data = e.copies.Replace(data)
	// The record that wraps the entry must still be a line that the next tool reads.
	if len(data)+len(entry.Stream) > files.MaxLine-1<<10 {
		e.warn("An entry of more than %d MiB was left out.", files.MaxLine>>20)
		return nil
	}
	e.entries++
	return e.out.Entry(cmp.Or(entry.Stream, agent.MainStream), data)
}

// pastedImage stores an image once, unless the agent captured it already.
func (e *emitter) pastedImage(image agent.Image) error {
	if e.copies.Knows([]byte(base64.StdEncoding.EncodeToString(image.Data))) {
		return nil
	}
	extension := content.ImageExtension(image.Data)
	if extension == "" || len(image.Data) > maxPastedImage {
		e.warn("A pasted image is not a PNG, JPEG, GIF or WebP of up to %d MiB: it stays in the conversation.", maxPastedImage>>20)
		return nil
	}
	e.images++
	material := stream.Material{
		ID: e.nextID(), Kind: kindImage, Title: fmt.Sprintf("Pasted image %d", e.images), CapturedAt: image.Time.UTC(),
		Files: []stream.MaterialFile{{Path: fmt.Sprintf("pasted-image-%d%s", e.images, extension), Base64: image.Data}},
	}
	if image.Time.IsZero() {
		material.CapturedAt = e.session.State.FirstSeen.UTC()
	}
	e.copies.AddBinary(material.ID, image.Data)
	return e.out.Write(stream.MaterialType, material)
}

func (e *emitter) nextID() string {
	e.materials++
	return fmt.Sprintf("spec-%d", e.materials)
}

// materialFile sends all text as a string, whatever its encoding, so that redaction sees it.
func (e *emitter) materialFile(name string, data []byte) stream.MaterialFile {
	text, form := content.Decode(data)
	switch {
	case form == content.Converted || form == content.Wide:
		e.warn("The file %q is not UTF-8: it was converted, so that it could be searched for secrets.", name)
	case form == content.Binary && content.ImageExtension(data) != "":
		return stream.MaterialFile{Path: name, Base64: data}
	case form == content.Binary:
		e.warn("The file %q is binary: only the plain text in it was searched for secrets.", name)
		return stream.MaterialFile{Path: name, Base64: data, Readable: content.Readable(data, form)}
	}
	return stream.MaterialFile{Path: name, Text: text, Readable: content.Readable(data, form)}
}

func (e *emitter) finish(ctx context.Context) (err error) {
	if ws := e.session.Workspace; ws.InGit() {
		if record, gitErr := stream.DescribeGit(ctx, ws.Git(), "HEAD"); gitErr == nil {
			err = e.out.Write(stream.GitType, record)
		} else {
			e.warn("Git could not describe the repository.")
		}
	}
	for _, text := range e.warnings {
		err = errors.Join(err, e.out.Write(stream.WarningType, stream.Warning{Text: text}))
	}
	// A step that was cut short must not pass for a mere warning.
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	return e.out.Write(stream.EndType, stream.End{})
}
