package driver

import (
	"encoding/base64"
	"path/filepath"

	"github.com/trace/trace/e2e/agents/internal/model"
	"github.com/trace/trace/e2e/internal/tools"
)

const claudeTools = "--allowedTools=Bash,Edit,Write,Read,Skill,Agent"

func claude() Agent {
	a := Agent{
		ID: "claude-code", Title: "Claude Code", Name: "claude-code", Flag: "--claude", Program: "claude",
		Models: [2]string{"claude-sonnet-4-5", "claude-haiku-4-5"},
		Skills: ".claude/skills", SkillPrompt: "/%s", Settings: ".claude/settings.json",
		Subagents: true, Images: true,

		binary:    "@anthropic-ai/claude-code-linux-*/claude",
		configure: configureClaude,
		headless:  claudeHeadless,
		interactive: func(turn Turn) []string {
			return []string{claudeTools, "--model", turn.model, turn.Prompt}
		},
		session: `"session_id":"([^"]+)"`,
		calls:   withoutPatches(claudeCalls),
	}
	a.OwnHook.Path = ".claude/settings.json"
	a.OwnHook.Content = `{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "touch %s"}]}]}}`
	return a
}

func configureClaude(w tools.World, url string) []string {
	w.Write(filepath.Join(w.Home, ".claude.json"), encode(object{
		"hasCompletedOnboarding": true,
		"customApiKeyResponses":  object{"approved": []string{"dummy"}},
		"projects":               object{w.Dir: object{"hasTrustDialogAccepted": true}},
	}))
	w.Write(filepath.Join(w.Home, ".claude/settings.json"), "{}\n")
	return []string{"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
}

func claudeHeadless(w tools.World, turn Turn) ([]string, string) {
	args := []string{
		"-p", claudeTools, "--add-dir=" + w.Base, "--model", turn.model,
		"--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
	}
	if turn.Resume != "" {
		args = append(args, "--resume", turn.Resume)
	}
	var content []object
	for _, image := range turn.Images {
		data := base64.StdEncoding.EncodeToString([]byte(w.Read(image)))
		content = append(content, object{"type": "image", "source": object{"type": "base64", "media_type": "image/png", "data": data}})
	}
	content = append(content, object{"type": "text", "text": turn.Prompt})
	return args, encode(object{"type": "user", "message": object{"role": "user", "content": content}}) + "\n"
}

func claudeCalls(step model.Step, _ model.Request) []model.Call {
	read := call("Read", object{"file_path": step.Path})
	switch step.Kind {
	case model.WriteStep:
		return call("Write", object{"file_path": step.Path, "content": step.Text})
	case model.EditStep:
		// It refuses to edit a file that changed since it was last read.
		return append(read, call("Edit", object{"file_path": step.Path, "old_string": step.Old, "new_string": step.Text})...)
	case model.ShellStep:
		return call("Bash", object{"command": step.Text})
	case model.ReadStep:
		return read
	case model.SkillStep:
		return call("Skill", object{"skill": step.Text})
	case model.SubagentStep:
		return call("Agent", object{"description": "Help out", "prompt": step.Text, "subagent_type": "general-purpose", "run_in_background": false})
	}
	return nil
}
