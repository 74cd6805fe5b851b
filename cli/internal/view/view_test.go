package view

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/evidence/session"
)

func TestLineRanges(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]lineRange{
		"3,5": {3, 5}, "5,3": {3, 5}, "3,+2": {3, 4}, "5,-2": {4, 5}, "2,-9": {1, 2}, "3": {3, 0}, "3,": {3, 0}, ",4": {1, 4}, " 3, 5 ": {3, 5},
	} {
		got, err := parseLineRange(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", ",", "0", "1,0", "1,+0", "1,+", "-1", "a", "1,2,3", "/func/", "99999999999999999999"} {
		_, err := parseLineRange(text)
		assert.Error(t, err, text)
	}
}

func FuzzLineArguments(f *testing.F) {
	for _, seed := range []string{"3,+2", "5,-9", "a.go:3:1:", ":1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if r, err := parseLineRange(text); err == nil {
			assert.True(t, r.start > 0 && (r.end == 0 || r.end >= r.start), r)
		}
		if file, line, ok := parseLocation(text); ok {
			assert.True(t, file != "" && line > 0 && strings.HasPrefix(text, file+":"))
		}
	})
}

func TestLocations(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{"a.go:3": "a.go", "a.go:3:14:": "a.go", `C:\a.go:3`: `C:\a.go`, "12:3": "12", "a:b.go:3": "a:b.go"} {
		file, line, _ := parseLocation(text)
		assert.Equal(t, []any{want, 3}, []any{file, line}, text)
	}
}

func TestNumbers(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []string{"0", "999", "-123", "1,234,567"}, []string{Number(0), Number(999), Number(-123), Number(1234567)})
	assert.Equal(t, []string{"$0.00", "<$0.01", "$1,000.00"}, []string{Dollars(0), Dollars(0.004), Dollars(999.999)})
	assert.Equal(t, []string{"-", "0%", "<1%", "67%", ">99%", "100%"},
		[]string{Percent(0, 0), Percent(0, 5), Percent(1, 1000), Percent(2, 3), Percent(999, 1000), Percent(5, 5)})
}

func TestCellsAreNoFormulas(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"=1+1": "'=1+1", " +1": "' +1", "-a": "'-a", "@a": "'@a", "\t=1": `\t=1`, "\r=1": `\x0d=1`, "a\n=1": `a\n=1`,
		"a;=1": "a;'=1", "＝1": "'＝1", "a-b <a@b>": "a-b <a@b>", "": "",
	} {
		assert.Equal(t, want, inertCell(name))
	}
}

func TestShortIDsStayApart(t *testing.T) {
	t.Parallel()
	assert.Equal(t, map[string]string{"": "", "0123456789": "01234567", "ses_0123456789": "ses_01234567"}, shortIDs([]string{"", "0123456789", "ses_0123456789", "0123456789"}))
	assert.Equal(t, "019a0000-aaaa", shortIDs([]string{"019a0000-aaaa-1", "019a0000-bbbb-1"})["019a0000-aaaa-1"])
}

func TestTablesAlignWideAndHostileNames(t *testing.T) {
	t.Parallel()
	var p page
	p.table("lr", [][]string{{"NAME", "N"}, {"日本語", "10"}, {"a\nb", "2"}})
	assert.Equal(t, "NAME     N\n日本語  10\na\\nb     2\n", p.text.String())
	assert.Equal(t, "日…", shorten("日本語", 4))
}

func TestJSONKeepsItsValueAndDrivesNoTerminal(t *testing.T) {
	t.Parallel()
	const text = "<é\x1b\x7f\u009b\u202e😀"
	var out strings.Builder
	require.NoError(t, printJSON(console.Console{Stdout: &out}, text))
	assert.Equal(t, console.Harmless(out.String()), out.String())
	var back string
	require.NoError(t, json.Unmarshal([]byte(out.String()), &back))
	assert.Equal(t, text, back)
}

func TestALongCallIsShownRoundTheLine(t *testing.T) {
	t.Parallel()
	var p page
	p.input(&session.Session{}, json.RawMessage(`{"content":"a\nb\nc\nd\nwanted\ne\nf\ng","path":"x"}`), "  wanted", 3)
	assert.Equal(t, "path: x content: … 3 earlier lines d wanted e … 2 more lines (--full shows all)", strings.Join(strings.Fields(p.text.String()), " "))
}

func TestOnlyLongWorkShowsProgress(t *testing.T) {
	t.Parallel()
	for work, want := range map[time.Duration]string{900 * time.Millisecond: "", 1050 * time.Millisecond: "\r| Reading: 1,200\x1b[K\r\x1b[K"} {
		synctest.Test(t, func(t *testing.T) {
			var out strings.Builder
			var p Progress
			p.start(&out, "Reading", time.Second)
			p.Set(1200)
			time.Sleep(work)
			p.Done()
			p.Done()
			assert.Equal(t, want, out.String())
		})
	}
}
