package cursorplay

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// toolCall has the names of the transcript, which are not those of the hooks.
type toolCall struct {
	id, name string
	input    map[string]string
}

func (c *conversation) run(call toolCall) (string, error) {
	path := call.input["path"]
	switch call.name {
	case "Read":
		return c.read(call.id, path), nil
	case "Write":
		return c.write(call.id, path, call.input["contents"], "", call.input["contents"]), nil
	case "StrReplace":
		old := call.input["old_string"]
		text := call.input["new_string"]
		before, err := os.ReadFile(path)
		return c.write(call.id, path, strings.Replace(string(before), old, text, 1), old, text), err
	case "Shell":
		return c.shell(call.id, call.input["command"]), nil
	case "Task":
		return c.task(call)
	}
	return "", fmt.Errorf("unknown tool %s", call.name)
}

// hooked does the work of a tool between its hooks.
func (c *conversation) hooked(id, tool string, input object, work func() (output object, err error)) string {
	fields := object{"tool_name": tool, "tool_input": input, "tool_use_id": id, "cwd": ""}
	if refusal := c.fire("preToolUse", fields); refusal != "" {
		return refusal
	}
	start := time.Now()
	output, err := work()
	fields["duration"] = float64(time.Since(start).Microseconds()) / 1000
	if err != nil {
		fields["error_message"], fields["failure_type"], fields["is_interrupt"] = err.Error(), "error", false
		c.fire("postToolUseFailure", fields)
		return err.Error()
	}
	fields["tool_output"] = string(encode(output))
	c.fire("postToolUse", fields)
	return string(encode(output))
}

func (c *conversation) read(id, path string) string {
	return c.hooked(id, "Read", object{"file_path": path}, func() (object, error) {
		content, err := os.ReadFile(path)
		return object{"file_path": path, "content_length": len(content)}, err
	})
}

// write is a read and a write under one id, for a new file and for a replacement alike.
func (c *conversation) write(id, path, content, old, text string) string {
	c.read(id, path)
	return c.hooked(id, "Write", object{"file_path": path, "content": content}, func() (object, error) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			return nil, err
		}
		c.fire("afterFileEdit", object{"file_path": path, "edits": []object{{"old_string": old, "new_string": text}}})
		return object{"file_path": path, "success": true}, nil
	})
}

func (c *conversation) shell(id, command string) string {
	return c.hooked(id, "Shell", object{"command": command, "cwd": ""}, func() (object, error) {
		if refusal := c.fire("beforeShellExecution", object{"command": command, "cwd": "", "sandbox": false}); refusal != "" {
			return nil, errors.New(refusal)
		}
		output, err := exec.Command("bash", "-c", command).CombinedOutput()
		c.fire("afterShellExecution", object{"command": command, "output": string(output), "sandbox": false})
		return object{"output": string(output), "exitCode": 0}, err
	})
}

// task runs a subagent, whose tool hooks carry its own id and do not name the parent.
func (c *conversation) task(call toolCall) (string, error) {
	input := object{"description": call.input["description"], "prompt": call.input["prompt"], "subagent_type": "generalPurpose"}
	if refusal := c.fire("preToolUse", object{"tool_name": "Task", "tool_input": input, "tool_use_id": call.id}); refusal != "" {
		return refusal, nil
	}
	child := &conversation{id: uuid(), generation: uuid(), model: c.model, root: c.root, hooks: c.hooks}
	fields := object{
		"subagent_id": child.id, "subagent_type": "generalPurpose", "task": call.input["prompt"],
		"parent_conversation_id": c.id, "tool_call_id": call.id,
	}
	c.fire("subagentStart", fields)
	words, err := child.work(call.input["prompt"])
	fields["status"], fields["summary"], fields["agent_transcript_path"] = "completed", words, child.transcript()
	c.fire("subagentStop", fields)
	return words, err
}
