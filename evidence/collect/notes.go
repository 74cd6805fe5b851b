package collect

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/stream"
	"github.com/trace/trace/tracecore/workspace"
)

// notesStream names the stream of the evidence that holds a session's notes.
const notesStream = "trace-notes"

const (
	notesFile   = "notes.jsonl"
	noteType    = "trace.note"
	noteVersion = 1
)

// Note is something that a hook did in a session.
type Note struct {
	Time   time.Time `json:"time"`
	Kind   string    `json:"kind"` // such as "hint" or "refusal"
	Lesson string    `json:"lesson,omitempty"`
	Call   string    `json:"call,omitempty"`
	Text   string    `json:"text,omitempty"`
}

type storedNote struct {
	Type    string `json:"type"`
	Version int    `json:"version"`
	Note
}

// AddNote appends a note to a session's evidence, in one write.
func AddNote(ws workspace.Workspace, session string, note Note) error {
	if ws.Withheld(session) != "" {
		return nil
	}
	note.Time = note.Time.UTC()
	line, err := agent.Marshal(storedNote{Type: noteType, Version: noteVersion, Note: note})
	if err != nil {
		return err
	}
	return appendLines(ws.SessionPath(session, notesFile), line)
}

// NoteIn reads an entry of a session that holds a note. It gives false for any other.
func NoteIn(entry stream.Entry) (Note, bool) {
	var note storedNote
	ok := entry.Stream == notesStream && json.Unmarshal(entry.Entry, &note) == nil && note.Type == noteType
	return note.Note, ok
}

// Notes returns the notes of a session that can be read. They are not redacted.
func Notes(ws workspace.Workspace, session string) []Note {
	data, _ := os.ReadFile(ws.SessionPath(session, notesFile)) // Most sessions have none.
	var notes []Note
	for line := range bytes.Lines(data) {
		if note, ok := NoteIn(stream.Entry{Stream: notesStream, Entry: line}); ok {
			notes = append(notes, note)
		}
	}
	return notes
}

func (e *emitter) notes(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	for lines := files.NewLines(file); ; {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, files.ErrLineTooLong) {
			return err
		}
		if _, ok := NoteIn(stream.Entry{Stream: notesStream, Entry: line}); !ok {
			e.warn("A damaged note of a hook was left out.")
		} else if err := e.out.Entry(notesStream, line); err != nil {
			return err
		}
	}
}
