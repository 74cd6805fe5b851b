package capture_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/trace/trace/attribution/capture"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

func ExampleRecorder_Observe() {
	root, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(root)
	root = files.Resolve(root)
	home := workspace.Outside(root, filepath.Join(root, "trace"), nil)

	var recorder capture.Recorder
	ctx, info := context.Background(), agent.Info{Name: "my-agent"}
	event := agent.Event{Kind: agent.BeforeTool, Session: "s1", Cwd: root, Call: agent.Call{
		ID: "c1", Kind: agent.ShellCall, Command: "echo hello > greeting.txt",
	}}
	_, _ = recorder.Observe(ctx, home, info, event)
	_ = os.WriteFile(filepath.Join(root, "greeting.txt"), []byte("hello\n"), 0o644)
	event.Kind = agent.AfterTool
	_, _ = recorder.Observe(ctx, home, info, event)

	facts, _, _, _ := home.Journal().Read(nil)
	fmt.Println(facts[0].Session, facts[0].Changes[0].Path, facts[0].Changes[0].Claim)
	// Output: s1 greeting.txt input
}
