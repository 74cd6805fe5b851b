package scan

import (
	"encoding/base64"
	"strings"

	"github.com/trace/trace/redact/internal/escape"
	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
)

const (
	minRun = 20
	// minWrap is the width from which a line of base64 may go on in the next.
	minWrap = 60
	// minOpaque is the length from which a run can be media or ciphertext.
	minOpaque = 64
)

// escaped scans the lines that hold escapes or colour codes again, with one layer taken off.
func (s *Scanner) escaped(found []span.Span, text string, depth int) []span.Span {
	loose := escape.Scheme(escape.Loose)
	at, width, _ := loose(text)
	for width > 0 {
		start, end := shape.Line(text, at, at, len(text))
		// Neighbouring lines go together, for secrets that span them.
		for {
			at, width, _ = loose(text[end:])
			at += end
			if width == 0 || strings.IndexByte(text[end+1:at], '\n') >= 0 {
				break
			}
			_, end = shape.Line(text[at:], 0, 0, len(text))
			end += at
		}
		source := text[start:end]
		found = append(found, span.Shift(loose.Locate(source, s.layers(loose.Decode(source), depth+1)), start)...)
	}
	return found
}

// base64Runs returns the long runs of base64, each with its wrapped lines and padding.
func base64Runs(text string) []span.Span {
	var runs []span.Span
	// A run covers one of every minRun bytes, so most of the text is never looked at.
	for probe := minRun - 1; probe < len(text); {
		start := shape.Base64.Start(text, probe+1, minRun)
		if probe+1-start < minRun {
			probe = start + minRun - 1
			continue
		}
		end := shape.Base64.End(text, probe)
		for width, line := end-start, start; width >= minWrap && width%4 == 0 && end-line == width; {
			line = len(text) - len(strings.TrimPrefix(strings.TrimPrefix(text[end:], "\r"), "\n"))
			next := shape.Base64.End(text, line)
			if next == line || next-line > width || !shape.OneOf(text, shape.Equals.End(text, next), "\r\n\"") {
				break
			}
			end = next
		}
		end = min(shape.Equals.End(text, end), end+2)
		runs = append(runs, span.Span{Start: start, End: end})
		probe = end + minRun - 1
	}
	return runs
}

// isOpaque reports whether a run is media or a model's encrypted reasoning.
func isOpaque(text string, run span.Span) bool {
	if run.End-run.Start < minOpaque {
		return false
	}
	lead := text[max(0, run.Start-minOpaque):run.Start]
	if mime, ok := strings.CutSuffix(lead, ";base64,"); ok && shape.BinaryType(mime[strings.LastIndexByte(mime, ':')+1:]) {
		return true
	}
	return shape.Media(text[run.Start:]) || (strings.HasSuffix(lead, `"encrypted_content":"`) && strings.HasPrefix(text[run.Start:], "gAAAA"))
}

// wrapped appends the whole run if it decodes to a text with a secret.
func (s *Scanner) wrapped(found []span.Span, text string, run span.Span, depth int) []span.Span {
	decoded := decodeText(text[run.Start:run.End])
	if decoded == "" {
		return found
	}
	if inner := span.Merge(Exempt(decoded, s.layers(decoded, depth+1))); len(inner) > 0 {
		run.Rule = inner[0].Rule
		run.Rank = inner[0].Rank
		found = append(found, run)
	}
	return found
}

// Forms returns a secret as it was found, and as it reads without its escapes or its base64.
func (s *Scanner) Forms(secret string) []string {
	forms := []string{secret}
	for range maxLayers {
		decoded := escape.Scheme(escape.Loose).Decode(secret)
		if decoded == secret {
			break
		}
		secret = decoded
		forms = append(forms, decoded)
	}
	decoded := decodeText(secret)
	inner := s.round(decoded)
	for _, f := range inner {
		forms = append(forms, decoded[f.Start:f.End])
	}
	if len(inner) == 0 && decoded != "" && !strings.ContainsAny(decoded, "{\n") {
		// Basic authentication has user:password, and a Kubernetes secret the bare value.
		forms = append(forms, decoded[strings.IndexByte(decoded, ':')+1:])
	}
	return forms
}

// decodeText decodes base64 that holds text, or returns nothing. The run may start with bytes that do not belong.
func decodeText(run string) string {
	const sample = 16
	if len(run) < minRun {
		return ""
	}
	for skip := range 4 {
		middle := skip + (len(run)-minRun)/8*4
		if isText(run[skip:skip+sample]) || (!strings.ContainsAny(run[:middle+sample], "\r\n") && isText(run[middle:middle+sample])) {
			data := []byte(strings.Map(standardAlphabet, run[skip:]))
			n, _ := base64.RawStdEncoding.Decode(data, data) // what decodes before an error is still scanned
			return string(data[:n])
		}
	}
	return ""
}

func standardAlphabet(r rune) rune {
	switch r {
	case '-':
		return '+'
	case '_':
		return '/'
	case '=', '\r', '\n':
		return -1
	}
	return r
}

func isText(sample string) bool {
	var in, out [16]byte
	for i := range in {
		in[i] = byte(standardAlphabet(rune(sample[i])))
	}
	n, err := base64.RawStdEncoding.Decode(out[:], in[:])
	for _, c := range out[:n] {
		if c > '~' || (c < ' ' && c != '\n' && c != '\r' && c != '\t') {
			return false
		}
	}
	return err == nil
}
