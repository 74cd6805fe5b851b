package controlplane_test

import (
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/controlplane"
	"github.com/trace/trace/evidence/controlplane/login"
	"github.com/trace/trace/evidence/internal/settest"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/workspace"
)

type world struct {
	*testing.T
	ws workspace.Workspace
}

func (w world) queue(id, text string, stamped bool) {
	require.NoError(w, evidence.Assemble(w.Context(), settest.Stream(w, id, text, stamped), w.ws.EvidenceDir(id), evidence.Options{UnsafeAllowUnredacted: true}))
	require.NoError(w, controlplane.Enqueue(w.ws, controlplane.TargetOf(config.Config{Organization: "acme", Project: "shop"}), id))
}

func (w world) send(timeout time.Duration, env ...string) (receipts []controlplane.Receipt, pending int, err error) {
	w.ws.Env = w.ws.Env.With(env...)
	receipts, err = controlplane.Send(w.Context(), w.ws, controlplane.Options{Timeout: timeout})
	left, pendingErr := controlplane.Pending(w.ws)
	require.NoError(w, pendingErr)
	return receipts, len(left), err
}

func (w world) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(w.ws.Root, name))
	return string(data)
}

func TestWithTheStandIn(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	out, err := exec.Command("go", "build", "-o", filepath.Join(bin, "chainloop"), "./internal/standin").CombinedOutput()
	require.NoError(t, err, "%s", out)
	for name, test := range map[string]func(world){"together": together, "failures": failures, "fallbacks": fallbacks, "unredacted": unredacted, "login": warnings, "refused": refused,
		"batches": batches, "too many specs": manySpecs, "down": down, "causes": causes, "retarget": retarget, "contract": contract} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			test(world{t, workspace.Outside(dir, filepath.Join(dir, "trace"), []string{"PATH=" + bin, "STANDIN_DIR=" + dir})})
		})
	}
}

func together(w world) {
	w.queue("abcdef-1", "first", true)
	w.queue("abcdef-2", "second", true)
	receipts, pending, err := w.send(0)
	require.NoError(w, err)
	assert.Zero(w, pending)
	assert.Equal(w, "https://chainloop.example/u/acme/sessions/abcdef-2", receipts[1].Link)
	assert.Contains(w, w.read("pushed/1/ai-coding-session-abcdef"), "first")
	assert.Contains(w, w.read("pushed/1/ai-coding-session-abcdef-2"), "second")
}

func failures(w world) {
	w.queue("s", "x", true)
	foreign := "CHAINLOOP_TOKEN=a." + base64.RawURLEncoding.EncodeToString([]byte(`{"org_name":"other"}`)) + ".c"
	for setting, want := range map[string]string{
		"STANDIN_FAIL=add": "refused", "STANDIN_FAIL=push": "refused", "STANDIN_ORG=other": `"other"`, foreign: "CHAINLOOP_TOKEN",
		"STANDIN_MODE=expired": "auth login", "PATH=": "install",
	} {
		_, pending, err := w.send(0, setting)
		assert.ErrorContains(w, err, want)
		assert.Equal(w, 1, pending)
	}
	assert.Equal(w, 3, strings.Count(w.read("calls.log"), "attestation reset"))
	_, _, err := w.send(300*time.Millisecond, "STANDIN_HANG=init")
	assert.ErrorContains(w, err, "in time")
	receipts, pending, err := w.send(0, "STANDIN_MODE=gate")
	assert.ErrorIs(w, err, controlplane.ErrPolicy)
	assert.Equal(w, []int{1, 0}, []int{len(receipts), pending})
}

func fallbacks(w world) {
	w.queue("s", strings.Repeat("x", 600<<10), true)
	receipts, _, err := w.send(0, "STANDIN_MODE=august,inline")
	require.NoError(w, err)
	assert.Len(w, receipts[0].Warnings, 2)
	sent := w.read("pushed/1/ai-coding-session-s")
	assert.Contains(w, sent, `"line_ranges":[{"start":1,"end":2}]`)
	settest.Validate(w.T, "../..", "ai-coding-session.august.schema.json", []byte(sent))
}

func refused(w world) {
	for _, id := range []string{"a", "picky", "z"} {
		w.queue(id, "x", true)
	}
	receipts, pending, err := w.send(0, "STANDIN_REFUSE=picky")
	require.ErrorContains(w, err, "session picky")
	require.Len(w, receipts, 2)
	assert.Equal(w, []any{"a", "z", 1}, []any{receipts[0].Session, receipts[1].Session, pending})
	assert.NotEmpty(w, w.read("pushed/2/ai-coding-session-z"))
	assert.Empty(w, w.read("pushed/2/ai-coding-session-picky"))
	receipts, pending, err = w.send(0, "STANDIN_REFUSE=")
	require.NoError(w, err)
	assert.Equal(w, []int{1, 0}, []int{len(receipts), pending})
}

func unredacted(w world) {
	w.queue("s", "x", false)
	require.NoError(w, os.WriteFile(w.ws.Private("uploads", "s.json"), []byte(`{"version":1,"session":"s","target":{"project":"shop","workflow":"w"}}`), 0o600))
	_, pending, err := w.send(0)
	assert.ErrorContains(w, err, "not redacted")
	assert.Zero(w, pending)
	assert.Empty(w, w.read("calls.log"))
}

func warnings(w world) {
	warning := func(setting string) string {
		return login.Warning(w.Context(), w.ws.Env.With(setting), w.ws.Root, "acme")
	}
	assert.Contains(w, warning("STANDIN_MODE=expired"), "auth login")
	assert.Contains(w, warning("PATH="), "not on PATH")
	for _, mode := range []string{"logged-out", "malformed", "signature", "revoked"} {
		assert.Contains(w, warning("STANDIN_MODE="+mode), "auth login", mode)
	}
	assert.Contains(w, warning("STANDIN_MODE=no-org"), "no organization")
	assert.Empty(w, warning("STANDIN_MODE=token")+warning("STANDIN_MODE=down"))
	assert.Empty(w, warning("STANDIN_MODE=")+warning("STANDIN_FAIL=describe")+warning("STANDIN_HANG=describe"))
}

func batches(w world) {
	for _, id := range []string{"a", "b", "c", "d", "e"} {
		w.queue(id, strings.Repeat("x", 490<<10), true)
	}
	receipts, pending, err := w.send(0, "STANDIN_MODE=inline")
	require.NoError(w, err)
	assert.Equal(w, []int{5, 0}, []int{len(receipts), pending})
	assert.Equal(w, 2, strings.Count(w.read("calls.log"), "attestation push"))
}

func manySpecs(w world) {
	w.queue("s", "x", true)
	lines := strings.SplitAfter(settest.Stream(w, "s", "x", true).String(), "\n")
	input := lines[0]
	for _, digit := range "345678" {
		input += strings.NewReplacer("spec-1", "spec-"+string(digit), "the ticket", strings.Repeat(string(digit), 450<<10)).Replace(lines[1])
	}
	input += strings.Join(lines[1:], "")
	require.NoError(w, evidence.Assemble(w.Context(), strings.NewReader(input), w.ws.EvidenceDir("s"), evidence.Options{}))
	receipts, pending, err := w.send(0, "STANDIN_MODE=inline")
	require.NoError(w, err)
	assert.Zero(w, pending)
	assert.Len(w, receipts[0].Warnings, 3)
}

func down(w world) {
	w.queue("s", "x", true)
	_, pending, err := w.send(0, "STANDIN_MODE=down")
	assert.ErrorContains(w, err, "out of reach")
	assert.Equal(w, 1, pending)
	w.ws.Env = w.ws.Env.With("STANDIN_HANG=describe")
	_, err = controlplane.Send(w.Context(), w.ws, controlplane.Options{Reach: 100 * time.Millisecond})
	assert.ErrorContains(w, err, "did not answer in time")
	assert.NotContains(w, w.read("calls.log"), "attestation")

	// A server that is known to be slow is waited for.
	require.NoError(w, os.WriteFile(w.ws.Private("slow-control-plane"), []byte("1m"), 0o600))
	w.ws.Env = w.ws.Env.With("STANDIN_HANG=")
	_, err = controlplane.Send(w.Context(), w.ws, controlplane.Options{Reach: time.Nanosecond})
	assert.NoError(w, err)
}

func causes(w world) {
	w.queue("s", "x", true)
	for mode, wayOut := range map[string]string{
		"unknown-org": "trace init --org", "unknown-contract": "no such contract", "other-contract": "another contract: drop",
		"released": "set projectVersion", "revoked": "was revoked: run",
	} {
		_, pending, err := w.send(0, "STANDIN_MODE="+mode)
		assert.ErrorContains(w, err, wayOut)
		assert.Equal(w, 1, pending)
	}
	receipts, _, err := w.send(0, "STANDIN_MODE=violations")
	require.NoError(w, err)
	assert.Contains(w, receipts[0].Warnings[0], "violates a policy: see https://")
}

func retarget(w world) {
	typo := controlplane.Target{Organization: "acme", Project: "My_Shop", Workflow: "w"}
	elsewhere := controlplane.Target{Organization: "other", Project: "Theirs", Workflow: "w"}
	for _, id := range []string{"typo", "elsewhere", "once"} {
		w.queue(id, "x", true)
	}
	require.NoError(w, controlplane.Enqueue(w.ws, typo, "typo"))
	require.NoError(w, controlplane.Enqueue(w.ws, elsewhere, "elsewhere"))
	require.NoError(w, controlplane.EnqueueOnce(w.ws, typo, "once"))
	require.NoError(w, controlplane.Retarget(w.ws, controlplane.Target{Organization: "acme", Project: "shop", Workflow: "w"}))
	receipts, pending, err := w.send(0)
	assert.ErrorContains(w, err, `"My_Shop" is no name of a Chainloop project`)
	require.Len(w, receipts, 1)
	assert.Equal(w, []any{"typo", 2}, []any{receipts[0].Session, pending})
}

func contract(w world) {
	w.queue("s", "x", true)
	require.NoError(w, os.WriteFile(filepath.Join(w.ws.Root, "strict"), []byte("a contract"), 0o600))
	for _, name := range []string{"./strict", "https://chainloop.example/c", filepath.Join(w.ws.Root, "strict"), "strict"} {
		require.NoError(w, controlplane.Enqueue(w.ws, controlplane.Target{Project: "shop", Workflow: "w", Contract: name}, "s"))
		_, _, err := w.send(0)
		assert.Equal(w, name == "strict", err == nil, name)
	}
	assert.Contains(w, w.read("calls.log"), "--contract strict")
	assert.Empty(w, w.read("replaced-contract"))
}
