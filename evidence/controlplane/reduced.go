package controlplane

import (
	"bytes"
	"io"
	"slices"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/internal/document"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/stream"
)

// inlineLimit is the size of a material where the control plane has no storage backend.
const inlineLimit = 500 << 10

// reduced is a session document in the form that a CLI and its control plane accept.
type reduced struct {
	set    *evidence.Set
	digest string
	august bool // the CLI has the schema of August 2026
	short  bool // the control plane found the whole too big
}

func (r reduced) warnings() (list []string) {
	if r.august {
		list = append(list, "The chainloop CLI has an older schema: the upload lacks the spec list, the session mode and the human line ranges.")
	}
	if r.short {
		list = append(list, "The session is too large for the control plane: the upload holds only the messages that fit 500 KiB. The whole document is "+r.digest+" in the stored set.")
	}
	return list
}

func (r reduced) write(w io.Writer) error {
	if !r.august && !r.short {
		return r.set.CopyMaterial(w, r.digest)
	}
	doc := r.set.Document
	doc.Warnings = slices.Concat(doc.Warnings, r.warnings())
	if r.short && doc.Changes != nil && encodedSize(doc) > inlineLimit/2 {
		totals := *doc.Changes
		totals.Files = nil
		doc.Changes = &totals
		doc.Warnings = append(doc.Warnings, "The list of changed files was left out of the upload.")
	}
	var head any = doc
	if r.august {
		head = forAugust(doc)
	}
	if !r.short {
		return document.Write(w, head, r.set.Entries)
	}
	room := inlineLimit - encodedSize(head) - 1024
	return document.Write(w, head, func(emit func(stream.Entry) error) error {
		return r.set.Entries(func(entry stream.Entry) error {
			// One bulky tool result should not crowd out the messages after it.
			size := len(entry.Entry) + 2
			if entry.Stream != agent.MainStream || size > min(room, inlineLimit/10) || !bytes.Contains(entry.Entry, []byte(`"message"`)) {
				return nil
			}
			room -= size
			return emit(entry)
		})
	})
}

func encodedSize(v any) int {
	data, _ := agent.Marshal(v)
	return len(data)
}

// These types hide the fields of the embedded ones that the older schema rejects.
type (
	augustDocument struct {
		evidence.Document
		Changes *augustChanges `json:"code_changes,omitempty"`
	}
	augustChanges struct {
		stream.CodeChanges
		Files []augustFile `json:"files,omitempty"`
	}
	augustFile struct {
		stream.FileChange
		Ranges []augustRange `json:"line_ranges,omitempty"`
	}
	augustRange struct {
		Start int `json:"start"`
		End   int `json:"end"`
	}
)

// forAugust drops the human ranges too, since a range with no attribution reads as AI.
func forAugust(doc evidence.Document) augustDocument {
	doc.Specs = nil
	doc.Session.Mode = ""
	old := augustDocument{Document: doc}
	if doc.Changes == nil {
		return old
	}
	old.Changes = &augustChanges{CodeChanges: *doc.Changes}
	for _, change := range doc.Changes.Files {
		file := augustFile{FileChange: change}
		for _, lines := range change.Ranges {
			if lines.Attribution == "ai" {
				file.Ranges = append(file.Ranges, augustRange{lines.Start, lines.End})
			}
		}
		old.Changes.Files = append(old.Changes.Files, file)
	}
	return old
}
