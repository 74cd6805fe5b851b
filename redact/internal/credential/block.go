package credential

import (
	"strings"

	"github.com/trace/trace/redact/internal/shape"
	"github.com/trace/trace/redact/internal/span"
)

const (
	// PrivateKeyRule is gitleaks' name for a whole key, and ours for a cut one.
	PrivateKeyRule = "private-key"
	// A line of a key is minKeyLine bytes of base64 or more, except the last.
	minKeyLine = 40
	maxMargin  = 120
	encoded    = shape.Alnum | shape.PlusSlash | shape.Equals
)

// findPrivateKey finds the body after a BEGIN line or before an END line, so that half a key goes too.
func findPrivateKey(found []span.Span, text string, at int) ([]span.Span, int) {
	from, _ := shape.Line(text, at, at, maxName)
	marker := from + max(0, strings.LastIndex(text[from:at], "-----"))
	after := shape.Dash.End(text, at+strings.IndexByte(text[at:], '-'))
	var start, end int
	switch {
	case strings.HasPrefix(text[marker:], "-----BEGIN"):
		start, end = bodyAfter(text, after)
	case strings.HasPrefix(text[marker:], "-----END"):
		start, end = bodyBefore(text, marker)
	}
	if end-start >= 16 {
		found = append(found, secret(start, end, PrivateKeyRule))
	}
	return found, max(after, end)
}

func findPuttyKey(found []span.Span, text string, at int) ([]span.Span, int) {
	_, after := shape.Line(text, at, at, maxName)
	start, end := bodyAfter(text, after)
	if start < end {
		found = append(found, secret(start, end, PrivateKeyRule))
	}
	return found, max(after, end)
}

// bodyAfter follows runs of base64 from the offset, over what lies between them: line numbers, quotes, headers.
func bodyAfter(text string, at int) (start, end int) {
	first := at
	for last := at; at < len(text) && at-last <= maxMargin && !strings.HasPrefix(text[at:], "-----"); {
		runEnd := encoded.End(text, at)
		run := text[at:runEnd]
		// A short run counts on a line of its own: the last line, or one that was cut.
		short := len(run) >= 4 && (at-last <= 2 || len(run) >= 16) && shape.OneOf(text, runEnd, "\r\n.\"") && shape.Upper.Any(run[1:]) &&
			(end > 0 || at-first <= 16)
		if (len(run) >= minKeyLine && shape.Upper.Any(run)) || short {
			if end == 0 {
				start = at
			}
			end = runEnd
			last = runEnd
		} else if end > 0 && len(run) > 1 && !shape.Digit.All(strings.TrimPrefix(run, "+")) && strings.Count(text[last:at], "\n") > 1 {
			break
		}
		at = max(runEnd, at+1)
	}
	return start, end
}

// bodyBefore follows lines that end in base64 back from the offset.
func bodyBefore(text string, at int) (start, end int) {
	at, _ = shape.Line(text, at, at, maxName)
	for lines := 0; at > 0; lines++ {
		lineEnd := len(strings.TrimRight(text[:at], "\r\n"))
		runStart := encoded.Start(text, lineEnd, maxValue)
		if runStart == lineEnd || (lines > 0 && lineEnd-runStart < minKeyLine && !shape.Random(text[runStart:lineEnd])) {
			break
		}
		start = runStart
		end = max(end, lineEnd)
		at, _ = shape.Line(text, runStart, runStart, maxName)
		if !shape.OneOf(text, at-1, "\n") {
			break
		}
	}
	if !shape.Upper.Any(text[start:end]) {
		return 0, 0
	}
	return start, end
}

// findKubernetesSecret finds the values under data and stringData in the YAML document around the offset.
func findKubernetesSecret(found []span.Span, text string, at int) ([]span.Span, int) {
	if shape.Letter.At(text, shape.Letter.End(text, at+len("kind: "))) || strings.HasPrefix(text[at:], "kind: SecretS") {
		return found, at
	}
	from, _ := shape.Line(text, at, at, maxName)
	depth := at - from
	start := max(0, at-maxValue)
	end := min(len(text), at+8*maxValue)
	for _, boundary := range []string{"\n---", "kind: "} {
		start += max(0, strings.LastIndex(text[start:at], boundary))
		if i := strings.Index(text[at+1:end], boundary); i >= 0 {
			end = at + 1 + i
		}
	}
	// Lines are compared from the column of "kind", which skips line numbers as well as indentation.
	inData := false
	for line := range strings.Lines(text[start:end]) {
		lineStart := start
		start += len(line)
		line = strings.TrimRight(line, " \r\n")
		switch {
		case len(line) <= depth:
		case !shape.Blank.At(line, depth):
			inData = line[depth:] == "data:" || line[depth:] == "stringData:"
		case inData:
			found = kubernetesValue(found, text[:lineStart+len(line)], lineStart+depth)
		}
	}
	return found, end
}

func kubernetesValue(found []span.Span, text string, at int) []span.Span {
	at = shape.Blank.End(text, at)
	if name := shape.Name.End(text, at); shape.OneOf(text, name, ":") {
		at = shape.Blank.End(text, name+1)
	}
	start, end := argument(text, at)
	if end-start < 4 || text[at] == '#' || shape.StandIn(text[start:end]) {
		return found
	}
	return append(found, secret(start, end, "kubernetes-secret"))
}

// Unfinished reports whether text ends inside a private key or wrapped base64, which must be scanned in one piece.
func Unfinished(text string) bool {
	text = strings.TrimRight(text[max(0, len(text)-2*maxValue):], "\r\n")
	// The last line of a key is short, so the one before it counts too.
	for _, end := range []int{len(text), len(strings.TrimRight(text[:encoded.Start(text, len(text), minKeyLine)], "\r\n"))} {
		if start := encoded.Start(text, end, minKeyLine); end-start == minKeyLine && shape.Upper.Any(text[start:end]) {
			return true
		}
	}
	i := strings.LastIndex(text, "-----BEGIN")
	return i >= 0 && strings.Contains(text[i:], "PRIVATE KEY") && !strings.Contains(text[i:], "-----END")
}
