package redact_test

import (
	"bytes"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/redact"
)

func TestStreamIsStampedAndStable(t *testing.T) {
	t.Parallel()
	r, token := newRedactor(t), githubToken("s")
	material := `{"type":"material","id":"§","title":"¶","files":[{"base64":"§","text":"¶"}]}` + "\n"
	fill := func(text string) string {
		return strings.NewReplacer("§", token, "¶", text).Replace(material + `{"type":"new","id":"¶"}` + "\nnot JSON ¶\n")
	}
	out := copyText(t, r, stream(fill(token), entry("DB_PASS=hunter"+"2")), redact.CopyOptions{})
	assert.Equal(t, streamHeader+fill(marker+"github-pat]")+entry("DB_PASS="+marker+"password]")+
		`{"type":"end","redaction":{"count":5,"rules":["github-pat","password"]}}`+"\n", out)
	assert.Equal(t, out, copyText(t, r, out, redact.CopyOptions{}))
	assert.Equal(t, streamHeader+`{"type":"end","redaction":{"count":0,"rules":[]},"later":[1]}`+"\n",
		copyText(t, r, streamHeader+`{"later":[1],"type":"end"}`, redact.CopyOptions{}))
}

func TestStreamRemovesCopiesOfASecret(t *testing.T) {
	t.Parallel()
	r := newRedactor(t)
	plain, symbols, line := fake("p", alnum, 12), "a<b\"c\\d/é@"+fake("s", alnum, 6), keyLines(1)[0]
	for _, c := range []struct {
		source any
		secret string
	}{
		{"DB_PASSWORD=" + plain, plain},
		{"DB_PASSWORD=correcthorse" + "battery", "correcthorse" + "battery"},
		{object{"password": symbols}, symbols},
		{quote(object{"password": symbols}), symbols},
		{"postgres://a:" + url.QueryEscape(symbols) + "@db/x", symbols},
		{encode("DB_PASSWORD=" + plain), plain},
		{"Authorization: Basic " + encode("admin:"+plain), plain},
		{pemMarker("BEGIN") + "\n" + strings.Join(keyLines(3), "\n"), line},
	} {
		copies := func(secret string) string {
			return entry("try x"+secret+"y") + entry(object{secret: 1}) + entry(quote([]string{secret})) + "torn " + secret + "\n"
		}
		out := copyText(t, r, stream(copies(c.secret), entry(c.source), copies(c.secret)), redact.CopyOptions{})
		assert.Equal(t, 2, strings.Count(placeholder.ReplaceAllString(out, "§"), copies("§")), out)
		assert.Equal(t, out, copyText(t, r, out, redact.CopyOptions{}))
	}
}

func TestStreamFindsCopiesHoweverTheyAreEscaped(t *testing.T) {
	t.Parallel()
	for _, count := range []int{1, 40} {
		var lines []string
		for i := range count {
			parts := []string{fake(fmt.Sprint("a", i), alnum, 6), fake(fmt.Sprint("b", i), alnum, 6+i%2*8)}
			for _, joint := range [][2]string{{"/", `\/`}, {"Z", `\u005a`}, {"é", `\u00e9`}} {
				lines = append(lines, entry(object{"password": strings.Join(parts, joint[0])}), `{"type":"note","text":"`+strings.Join(parts, joint[1])+`"}`+"\n")
			}
		}
		assert.Equal(t, len(lines), strings.Count(copyText(t, newRedactor(t), stream(lines...), redact.CopyOptions{}), marker))
	}
}

func TestStreamKeepsOrdinaryTextAndIDs(t *testing.T) {
	t.Parallel()
	r := newRedactor(t)
	commit, id, fixture := fake("c", hex, 40), uuid("id"), githubToken("f")
	for source, kept := range map[string]string{
		"DB_PASSWORD=hunter" + "2":                    entry("hunter" + "2 is too short"),
		"DB_PASSWORD=administrator":                   entry("ask an administrator"),
		"API_TOKEN=" + sessionID:                      entry("/sessions/" + sessionID + ".jsonl"),
		"API_TOKEN=" + commit:                         entry("HEAD is "+commit) + `{"type":"git","head":{"id":"` + commit + `"}}` + "\n",
		"API_TOKEN=" + id:                             entry(object{"parentUuid": id}),
		"SECRET=" + commit[:20]:                       entry(object{"type": "chainloop.replaced", "digest": "sha256:" + commit}),
		"c.PrivateKey = testRSA2048Private" + "Key\n": entry("var testRSA2048Private" + "Key []byte"),
		fixture: entry(fixture + " // gitleaks:allow"),
	} {
		out := copyText(t, r, stream(entry(source), kept), redact.CopyOptions{})
		assert.Contains(t, out, marker, source)
		assert.Contains(t, out, kept)
	}
}

func TestBadStreamsWriteNothing(t *testing.T) {
	t.Parallel()
	r := newRedactor(t)
	for input, message := range map[string]string{
		"":                             "no end record",
		streamHeader + entry("a"):      "no end record",
		streamHeader + `{"type":"end"`: "no end record",
		stream() + entry("a"):          "after its end record",
		entry("a"):                     "not a session stream",
		strings.Replace(stream(), `"version":1`, `"version":2`, 1): "tools of one release",
	} {
		var out bytes.Buffer
		_, err := r.Copy(&out, strings.NewReader(input), redact.CopyOptions{Format: redact.Stream})
		assert.ErrorContains(t, err, message)
		assert.Empty(t, out.String())
	}
	_, err := r.Copy(io.Discard, strings.NewReader(streamHeader), redact.CopyOptions{})
	assert.ErrorIs(t, err, redact.ErrCut)
}

func longSession(turns int) string {
	var lines []string
	for i := range turns {
		text := fmt.Sprintf("turn %d %s %s", i, fake("late", alnum, 16), strings.Repeat("some output\n", 200))
		if i%10 == 3 {
			text += githubToken(fmt.Sprint(i))
		}
		lines = append(lines, entry(text))
	}
	return strings.Join(lines, "")
}

func TestStreamOutputDoesNotDependOnHowInputArrives(t *testing.T) {
	t.Parallel()
	r, input := newRedactor(t), stream(longSession(400))
	want := copyText(t, r, input, redact.CopyOptions{})
	assert.Equal(t, 40, strings.Count(want, marker))
	var out bytes.Buffer
	_, err := r.Copy(&out, &trickle{text: input, step: 777}, redact.CopyOptions{})
	require.NoError(t, err)
	assert.Equal(t, want, out.String())
}

func TestCacheNeverChangesTheOutput(t *testing.T) {
	t.Parallel()
	r, path := newRedactor(t), filepath.Join(t.TempDir(), "new", "cache")
	same := func(r *redact.Redactor, input string) string {
		t.Helper()
		out := copyText(t, r, input, redact.CopyOptions{CacheFile: path})
		require.Equal(t, copyText(t, r, input, redact.CopyOptions{}), out)
		return out
	}
	late := fake("late", alnum, 16)
	assert.Contains(t, same(r, stream(longSession(30))), late)
	longer := stream(longSession(30), entry("PASSWORD="+late), entry("again "+githubToken("3")[4:]))
	assert.NotContains(t, same(r, longer), late, "a new secret leaves cached lines")
	assert.NotContains(t, same(r, longer), late, "a cached secret is still known")

	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Contains(t, string(saved), "github-pat")
	assert.NotContains(t, string(saved), late)
	assert.NotContains(t, string(saved), githubToken("3"))
	for _, damaged := range [][]byte{saved[:len(saved)/2], bytes.Replace(saved, []byte("github-pat"), []byte("github-pit"), 1), nil} {
		require.NoError(t, os.WriteFile(path, damaged, 0o600))
		same(r, longer)
	}

	stricter, err := redact.New(redact.Options{Repository: repository(t, "[[rules]]\nid='turn'\nregex='turn 7'")})
	require.NoError(t, err)
	assert.Contains(t, same(stricter, longer), marker+"turn]")
}

func TestSpoolIsNeverVisible(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "spool")
	r, seen := newRedactor(t), -1
	copyText(t, r, stream(entry(awsKey())), redact.CopyOptions{SpoolDir: dir, Report: func(redact.Finding) {
		if files, err := os.ReadDir(dir); err == nil {
			seen = len(files)
		}
	}})
	if filepath.Separator == '/' {
		assert.Zero(t, seen)
	}
	require.NoError(t, os.Remove(dir), "the folder is empty")

	require.NoError(t, os.WriteFile(dir, nil, 0o600))
	_, err := r.Copy(io.Discard, strings.NewReader(stream()), redact.CopyOptions{SpoolDir: dir})
	assert.ErrorContains(t, err, "cannot spool")
}

func TestStreamFailsWithItsReader(t *testing.T) {
	t.Parallel()
	_, err := newRedactor(t).Copy(io.Discard, io.MultiReader(strings.NewReader(stream()), iotest.ErrReader(os.ErrClosed)), redact.CopyOptions{})
	assert.ErrorIs(t, err, os.ErrClosed)
}

func TestFingerprintFollowsTheSecrets(t *testing.T) {
	t.Parallel()
	fingerprint := func(texts ...string) (settled string) {
		var out bytes.Buffer
		_, err := newRedactor(t).Copy(&out, strings.NewReader(stream(entry(strings.Join(texts, " ")))), redact.CopyOptions{Settled: func(f string) error {
			settled = f
			return io.ErrClosedPipe
		}})
		require.ErrorIs(t, err, io.ErrClosedPipe)
		assert.Zero(t, out.Len())
		return settled
	}
	a, b := githubToken("a"), githubToken("b")
	assert.Equal(t, fingerprint(a, b), fingerprint(b, "and", a, b))
	assert.NotEqual(t, fingerprint(a), fingerprint(a, b))
}
