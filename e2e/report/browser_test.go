package report_test

import (
	"bufio"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience ends a browser that hangs. It is far above any honest run.
const patience = 5 * time.Minute

type object = map[string]any

// browser is one tab of a headless Chromium, driven by the DevTools protocol over a pipe.
type browser struct {
	t       *testing.T
	in      *os.File
	out     *bufio.Reader
	session string
	lastID  int
	loaded  bool
	// complaints holds console messages, exceptions, policy violations and dialogs.
	complaints []string
	// requests holds each address that the page asked for, except data URLs.
	requests []string
}

type message struct {
	ID     int
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  json.RawMessage
}

func startBrowser(t *testing.T) *browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on the PATH")
	}
	// Not t.TempDir: a child of the browser may write there just after the browser has ended.
	home, err := os.MkdirTemp("", "browser")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	cmd := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+home, "--no-first-run",
		"--disable-gpu", "--disable-dev-shm-usage", "--disable-quic", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox") // It does not start as root otherwise.
	}
	theirIn, in, err := os.Pipe()
	require.NoError(t, err)
	out, theirOut, err := os.Pipe()
	require.NoError(t, err)
	cmd.Env, cmd.ExtraFiles = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}, []*os.File{theirIn, theirOut}
	require.NoError(t, cmd.Start())
	theirIn.Close()
	theirOut.Close()
	watchdog := time.AfterFunc(patience, func() { _ = cmd.Process.Kill() })
	require.NoError(t, out.SetReadDeadline(time.Now().Add(patience)))
	t.Cleanup(func() {
		in.Close() // The browser ends with its pipe.
		out.Close()
		_ = cmd.Wait()
		watchdog.Stop()
	})

	b := &browser{t: t, in: in, out: bufio.NewReader(out)}
	var tab struct{ TargetID, SessionID string }
	b.decode(b.call("Target.createTarget", object{"url": "about:blank"}), &tab)
	b.decode(b.call("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true}), &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", object{})
	}
	return b
}

func (b *browser) decode(data []byte, into any) {
	b.t.Helper()
	require.NoError(b.t, json.Unmarshal(data, into))
}

func (b *browser) call(method string, params object) json.RawMessage {
	b.t.Helper()
	b.lastID++
	request := object{"id": b.lastID, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	data, err := json.Marshal(request)
	require.NoError(b.t, err)
	_, err = b.in.Write(append(data, 0))
	require.NoError(b.t, err)
	for {
		if m := b.receive(); m.ID == b.lastID {
			require.Empty(b.t, string(m.Error), method)
			return m.Result
		}
	}
}

func (b *browser) receive() (m message) {
	b.t.Helper()
	data, err := b.out.ReadBytes(0)
	require.NoError(b.t, err, "the browser stopped answering")
	b.decode(data[:len(data)-1], &m)
	switch m.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded":
		b.complaints = append(b.complaints, string(m.Params))
	case "Page.javascriptDialogOpening":
		b.t.Fatalf("the page opened a dialog: %s", m.Params)
	case "Network.requestWillBeSent":
		var sent struct{ Request struct{ URL string } }
		if b.decode(m.Params, &sent); !strings.HasPrefix(sent.Request.URL, "data:") {
			b.requests = append(b.requests, sent.Request.URL)
		}
	}
	return m
}

// open loads a file afresh, at a fragment and in a window of some width.
func (b *browser) open(path, fragment string, width int) {
	b.t.Helper()
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false})
	for _, address := range []string{"about:blank", (&url.URL{Scheme: "file", Path: path}).String() + fragment} {
		b.call("Runtime.evaluate", object{"expression": "0"}) // Earlier events arrive before its answer.
		b.loaded, b.requests = false, nil
		b.call("Page.navigate", object{"url": address})
		for !b.loaded {
			b.receive()
		}
	}
}

// parts returns a function that runs a check on a page, which must complain of nothing and load only itself.
func (b *browser) parts(t *testing.T) func(name, path, fragment string, width int, check func(*testing.T)) {
	return func(name, path, fragment string, width int, check func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			b.t = t
			b.complaints = nil
			b.open(path, fragment, width)
			check(t)
			b.eval("new Promise(requestAnimationFrame)")
			assert.Empty(t, b.complaints)
			assert.Equal(t, []string{(&url.URL{Scheme: "file", Path: path}).String()}, slices.Compact(b.requests))
		})
	}
}

func (b *browser) reload() {
	b.t.Helper()
	b.loaded = false
	b.call("Page.reload", object{})
	for !b.loaded {
		b.receive()
	}
}

// travel runs a script that changes the address, and waits until the page has been told.
func (b *browser) travel(script string) {
	b.t.Helper()
	b.eval("new Promise((resolve) => { addEventListener('popstate', () => setTimeout(resolve), {once: true}); " + script + " })")
}

// inView reports whether the middle of an element is on the screen, with nothing over it.
func (b *browser) inView(selector string) bool {
	b.t.Helper()
	return b.eval(`(e => { const r = e.getBoundingClientRect(); return e.contains(document.elementFromPoint(r.x + 10, r.y + r.height / 2)) })(` + find(selector) + ")").(bool)
}

func (b *browser) eval(expression string) any {
	b.t.Helper()
	var answer struct {
		Result           struct{ Value any }
		ExceptionDetails json.RawMessage
	}
	b.decode(b.call("Runtime.evaluate", object{"expression": expression, "returnByValue": true, "awaitPromise": true}), &answer)
	require.Empty(b.t, string(answer.ExceptionDetails), expression)
	return answer.Result.Value
}

func find(selector string) string {
	quoted, _ := json.Marshal(selector)
	return "document.querySelector(" + string(quoted) + ")"
}

// text returns what a reader can see of an element.
func (b *browser) text(selector string) string {
	b.t.Helper()
	return b.eval("(e => e.checkVisibility() ? e.innerText : '')(" + find(selector) + ")").(string)
}

// click presses the mouse on whatever is drawn at the start of an element.
func (b *browser) click(selector string) {
	b.t.Helper()
	at := b.eval("(e => { e.scrollIntoView({block: 'center'}); const r = e.getBoundingClientRect(); return [r.x + 10, r.y + 10] })(" + find(selector) + ")").([]any)
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", object{"type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": 1})
	}
}

func (b *browser) press(keys ...string) {
	b.t.Helper()
	for _, key := range keys {
		code := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27}[key]
		for _, kind := range []string{"keyDown", "keyUp"} {
			b.call("Input.dispatchKeyEvent", object{"type": kind, "key": key, "windowsVirtualKeyCode": code})
		}
	}
}
