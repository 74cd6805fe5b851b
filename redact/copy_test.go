package redact_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/redact"
)

// trickle hands out a text a few bytes at a time.
type trickle struct {
	text string
	step int
}

func (r *trickle) Read(p []byte) (int, error) {
	if r.text == "" {
		return 0, io.EOF
	}
	n := copy(p[:min(len(p), r.step)], r.text)
	r.text = r.text[n:]
	return n, nil
}

func TestCopyKeepsEveryOtherByte(t *testing.T) {
	t.Parallel()
	r := newRedactor(t)
	for _, text := range []string{
		"", "\n\n", "a\r\n§\r\n\xff\x00 end", "[INFO] §\n", "\ufeff{\"a\" : \"\\u00e9\\/\\n§\", \"n\": 1.0e3}\r\n\r\n{broken §\n[1]",
		"\n{\n  \"a\": [\n    \"§\"\n  ]\n}\n", "{\n  // comment §\n  \"a\": \"§\"\n}",
	} {
		for _, format := range []redact.Format{"", redact.Text, redact.JSON, redact.JSONLines} {
			out := copyText(t, r, strings.ReplaceAll(text, "§", awsKey()), redact.CopyOptions{Format: format})
			assert.Equal(t, text, placeholder.ReplaceAllString(out, "§"), format)
		}
	}
}

func TestSecretsAcrossReadsAreFound(t *testing.T) {
	t.Parallel()
	r := newRedactor(t)
	for _, c := range plantedSecrets() {
		if !strings.Contains(c.text+c.secret, "\n") {
			continue
		}
		text := "before\n" + strings.Replace(c.text, "§", c.secret, 1)
		want, _ := r.String(text)
		var out bytes.Buffer
		_, err := r.Copy(&out, &trickle{text, 1}, redact.CopyOptions{})
		require.NoError(t, err)
		assert.Equal(t, want, out.String())
	}
}

func TestLargeJSONDocumentStaysValid(t *testing.T) {
	t.Parallel()
	items := make([]object, 9000)
	for i := range items {
		items[i] = object{"name": "DB_PASSWORD", "text": strings.Repeat("word ", 100), "value": "sword" + "fish"}
	}
	document, err := json.MarshalIndent(items, "", " ")
	require.NoError(t, err)
	out := copyText(t, newRedactor(t), string(document), redact.CopyOptions{})
	assert.True(t, json.Valid([]byte(out)))
	assert.Equal(t, len(items), strings.Count(out, marker))
}

func TestCopyWritesBeforeTheInputEnds(t *testing.T) {
	t.Parallel()
	r := newRedactor(t)
	for _, line := range []string{"key §\n", `{"a":"§"}` + "\n"} {
		in, feed := io.Pipe()
		results, out := io.Pipe()
		go func() {
			_, err := r.Copy(out, in, redact.CopyOptions{})
			out.CloseWithError(err)
		}()
		_, err := io.WriteString(feed, strings.Replace(line, "§", awsKey(), 1))
		require.NoError(t, err)
		got, err := bufio.NewReader(results).ReadString('\n')
		require.NoError(t, err)
		assert.Equal(t, line, placeholder.ReplaceAllString(got, "§"))
		require.NoError(t, feed.Close())
	}
}

func TestFindingsLocateSecretsInTheInput(t *testing.T) {
	t.Parallel()
	lead := strings.Repeat("filler line\n", 50_000) + strings.Repeat("x ", 3<<20)
	var findings []redact.Finding
	var out bytes.Buffer
	summary, err := newRedactor(t).Copy(&out, strings.NewReader(lead+awsKey()+" z"), redact.CopyOptions{
		Report: func(f redact.Finding) { findings = append(findings, f) },
	})
	require.NoError(t, err)
	assert.Equal(t, []redact.Finding{{Rule: "aws-access-token", Line: 50_001, Start: int64(len(lead)), End: int64(len(lead) + 20)}}, findings)
	assert.Equal(t, redact.Summary{Count: 1, Rules: []string{"aws-access-token"}}, summary)
	assert.True(t, out.String() == lead+marker+"aws-access-token] z")
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestCopyRefusesWhatItCannotScan(t *testing.T) {
	t.Parallel()
	r := newRedactor(t)
	var out bytes.Buffer
	_, err := r.Copy(&out, io.MultiReader(strings.NewReader("first\n"), io.LimitReader(zeros{}, 130<<20)), redact.CopyOptions{})
	require.ErrorIs(t, err, redact.ErrTooLong)
	assert.Equal(t, "first\n", out.String())

	_, err = r.Copy(io.Discard, strings.NewReader("\xff\xfea\x00"), redact.CopyOptions{})
	assert.ErrorContains(t, err, "UTF-16")
	_, err = r.Copy(io.Discard, strings.NewReader("a"), redact.CopyOptions{Format: "xml"})
	assert.ErrorContains(t, err, "unknown format")

	closed, broken := io.Pipe()
	require.NoError(t, closed.Close())
	_, err = r.Copy(broken, strings.NewReader(strings.Repeat("line\n", 1<<20)), redact.CopyOptions{})
	assert.ErrorIs(t, err, io.ErrClosedPipe)
}

func TestVeryLongValuesGoWhole(t *testing.T) {
	t.Parallel()
	r, value := newRedactor(t), fake("long", alnum+"!", 100_000)
	for _, text := range []string{"DB_PASSWORD=§", "a\npassword: §\nb", `password = "§" b`, "Authorization: Bearer §", "Cookie: a=§; b", "tool --password § b", "a;Password=§;b"} {
		out, _ := r.String(strings.Replace(text, "§", value, 1))
		assert.True(t, text == placeholder.ReplaceAllString(out, "§") && !strings.Contains(out, "scanner-fault"), "%s: %.80s", text, out)
	}
}

func TestRecordedTranscriptsStay(t *testing.T) {
	t.Parallel()
	const samples = "testdata/transcripts"
	r := newRedactor(t)
	require.NoError(t, filepath.WalkDir(samples, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasPrefix(filepath.Ext(path), ".json") {
			return err
		}
		data, err := os.ReadFile(path)
		assert.True(t, string(data) == copyText(t, r, string(data), redact.CopyOptions{}), path)
		return err
	}))
}

func FuzzText(f *testing.F) {
	for _, c := range plantedSecrets()[:100] {
		f.Add(strings.Replace(c.text, "§", c.secret, 1))
	}
	r := newRedactor(f)
	f.Fuzz(func(t *testing.T, text string) {
		out, findings := r.Bytes([]byte(text))
		var want strings.Builder
		at := int64(0)
		for _, finding := range findings {
			require.NotEqual(t, "scanner-fault", finding.Rule)
			want.WriteString(text[at:finding.Start] + marker + finding.Rule + "]")
			at = finding.End
		}
		require.Equal(t, want.String()+text[at:], string(out))
		again, _ := r.Bytes(out)
		require.Equal(t, string(out), string(again))
	})
}

func FuzzJSON(f *testing.F) {
	for _, c := range plantedSecrets()[:100] {
		f.Add(quote(object{"password": 1234, "a": []string{strings.Replace(c.text, "§", c.secret, 1)}}))
	}
	r := newRedactor(f)
	f.Fuzz(func(t *testing.T, text string) {
		out, _ := r.JSON([]byte(text))
		if json.Valid([]byte(text)) {
			require.True(t, json.Valid(out), string(out))
		}
		var redacted bytes.Buffer
		if _, err := r.Copy(&redacted, strings.NewReader(stream(text+"\n")), redact.CopyOptions{}); err != nil {
			require.Empty(t, redacted.String())
		}
	})
}
