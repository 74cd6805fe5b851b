package redact

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trace/trace/redact/internal/credential"
	"github.com/trace/trace/redact/internal/jsonscan"
	"github.com/trace/trace/redact/internal/ordered"
	"github.com/trace/trace/redact/internal/span"
)

// Format says how to read an input.
type Format string

// The formats. The zero value means Auto.
const (
	Auto      Format = "auto"   // decided by the first line
	Text      Format = "text"   // any bytes
	JSON      Format = "json"   // JSON in any layout
	JSONLines Format = "jsonl"  // a JSON value on each line
	Stream    Format = "stream" // a Trace session stream
)

const (
	// lookBack is how much of the text before a batch is scanned with it, for names that precede their secret.
	lookBack = 4 << 10
	// maxPiece is how much JSON or unfinished text is gathered to be scanned in one piece.
	maxPiece = 4 << 20
)

// CopyOptions are the settings of one [Redactor.Copy].
type CopyOptions struct {
	Format Format
	// SpoolDir is where a stream waits between its two passes, in a private
	// file with no name. The default is the system's temporary folder.
	SpoolDir string
	// CacheFile, if set, makes the next Copy of the same, longer stream cheap.
	// It holds no secret and never changes the output. One that is damaged or
	// cannot be written is ignored. Use one file for each session.
	CacheFile string
	// Report, if set, is called for each finding, in order, never concurrently.
	Report func(Finding)
	// Settled, if set, is called between a stream's passes, and can end the copy
	// with an error before anything is written. Under the same fingerprint, an
	// entry is redacted in the same way. Keep it private: it can confirm a guess
	// of all the stream's secrets.
	Settled func(fingerprint string) error
}

// Summary counts what one Copy removed.
type Summary struct {
	Count int `json:"count"`
	// Rules holds the ids of the rules that found something, sorted.
	Rules []string `json:"rules"`
}

func (s *Summary) addRule(id string) {
	if i, ok := slices.BinarySearch(s.Rules, id); !ok {
		s.Rules = slices.Insert(s.Rules, i, id)
	}
}

// Copy redacts src into dst, on all cores and in bounded memory. After an
// error, what was written is redacted but incomplete.
func (r *Redactor) Copy(dst io.Writer, src io.Reader, options CopyOptions) (Summary, error) {
	in := newLineReader(src)
	out := &output{dst: dst, report: options.Report}
	first, err := in.firstLine()
	if err != nil {
		return Summary{}, err
	}
	format := options.Format
	if format == "" || format == Auto {
		format = detectFormat(first)
	}
	switch format {
	case Text:
		err = copyPieces(out, in, credential.Unfinished, r.scanner().Text)
	case JSON:
		err = copyPieces(out, in, func(string) bool { return true }, r.findInDocument)
	case JSONLines:
		err = copyPieces(out, in, credential.Unfinished, r.findInLines)
	case Stream:
		err = r.copyStream(out, in, first, options)
	default:
		err = fmt.Errorf("unknown format %q: use auto, text, json, jsonl or stream", format)
	}
	return out.summary, err
}

func detectFormat(first string) Format {
	if !strings.HasPrefix(first, "{") && !strings.HasPrefix(first, "[") && !strings.HasPrefix(first, `"`) {
		return Text
	}
	if _, ok := parseHeader(first); ok {
		return Stream
	}
	if _, tokens := (jsonscan.Walker{Partial: true, Find: findNothing}).Walk(first); tokens && !json.Valid([]byte(first)) {
		return JSON
	}
	return JSONLines
}

func findNothing(jsonscan.Value) []span.Span { return nil }

func (r *Redactor) findInDocument(text string) []span.Span {
	if found, ok := (jsonscan.Walker{Partial: true, Find: r.findInValue}).Walk(text); ok {
		return found
	}
	return r.findInLines(text)
}

// findInLines scans each line as JSON. Neighbouring lines that are not JSON are scanned together, as text.
func (r *Redactor) findInLines(text string) []span.Span {
	var found []span.Span
	walker := jsonscan.Walker{Find: r.findInValue}
	at, textStart := 0, 0
	scanText := func() {
		found = append(found, span.Shift(r.scanner().Text(text[textStart:at]), textStart)...)
	}
	for line := range strings.Lines(text) {
		// A blank line or a number is JSON too, but more likely a part of the text around it.
		if strings.ContainsAny(line, `"{[`) {
			if inLine, ok := walker.Walk(line); ok {
				scanText()
				found = append(found, span.Shift(inLine, at)...)
				textStart = at + len(line)
			}
		}
		at += len(line)
	}
	scanText()
	return found
}

// piece is a run of whole lines with the secrets in it.
type piece struct {
	text  string
	found []span.Span
}

// copyPieces redacts the input as it arrives. A piece grows while it is unfinished.
func copyPieces(out *output, in *lineReader, unfinished func(string) bool, find func(string) []span.Span) error {
	tail := ""
	return ordered.Run(func() (ordered.Job[piece], error) {
		text, err := in.nextWhile(func(batch string) bool { return len(batch) < maxPiece && unfinished(batch) })
		before := len(tail)
		joined := tail + text
		tail = joined
		if len(joined) > lookBack {
			_, tail, _ = strings.Cut(joined[len(joined)-lookBack:], "\n")
			tail = strings.Clone(tail)
		}
		return ordered.Job[piece]{Size: len(joined), Do: func() piece {
			p := piece{text: joined[before:]}
			for _, s := range span.Merge(span.Shift(find(joined), -before)) {
				s.Start = max(s.Start, 0)
				if s.End > 0 {
					p.found = append(p.found, s)
				}
			}
			return p
		}}, err
	}, out.write)
}

// position is how much of the input has gone by.
type position struct {
	offset int64
	lines  int
}

// advance moves past a text, and reports its merged spans.
func (p *position) advance(text string, merged []span.Span, report func(Finding)) {
	at := 0
	for _, s := range merged {
		p.lines += strings.Count(text[at:s.Start], "\n")
		at = s.Start
		report(Finding{Rule: strings.Clone(s.Rule), Line: p.lines + 1, Start: p.offset + int64(s.Start), End: p.offset + int64(s.End)})
	}
	p.lines += strings.Count(text[at:], "\n")
	p.offset += int64(len(text))
}

// output writes pieces and keeps the count.
type output struct {
	dst     io.Writer
	report  func(Finding)
	at      position
	summary Summary
}

// count takes note of a piece, whose spans are merged.
func (o *output) count(p piece) {
	o.at.advance(p.text, p.found, func(f Finding) {
		o.summary.Count++
		o.summary.addRule(f.Rule)
		if o.report != nil {
			o.report(f)
		}
	})
}

func (o *output) write(p piece) error {
	o.count(p)
	if len(p.text) <= maxPiece {
		return o.writeString(span.Replace(p.text, p.found))
	}
	// A huge line is not copied once more.
	at := 0
	for _, s := range p.found {
		if err := errors.Join(o.writeString(p.text[at:s.Start]), o.writeString(s.Placeholder())); err != nil {
			return err
		}
		at = s.End
	}
	return o.writeString(p.text[at:])
}

func (o *output) writeString(text string) error {
	for text != "" {
		part := text[:min(len(text), 2*batchSize)]
		if _, err := io.WriteString(o.dst, part); err != nil {
			return fmt.Errorf("cannot write the redacted output: %w", err)
		}
		text = text[len(part):]
	}
	return nil
}
