package fakeclaude

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// Fire runs the hooks of an event and returns their replies. It fails if one
// exits with another status than 0, prints anything but JSON, or grants a permission.
func (s *Session) Fire(event string, fields Fields) string {
	subject, _ := fields["tool_name"].(string)
	var replies strings.Builder
	for _, command := range s.Commands(event, subject) {
		var stderr bytes.Buffer
		cmd := s.Hook(command, s.Payload(event, fields))
		cmd.Stderr = &stderr
		reply, err := cmd.Output()
		if err != nil || (len(reply) > 0 && !json.Valid(reply)) || bytes.Contains(reply, []byte(`"allow"`)) {
			s.Fatalf("the %s hook misbehaved: %v\n%s%s", event, err, reply, &stderr)
		}
		replies.Write(reply)
		s.HookCPU[event] = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	return replies.String()
}

// Payload is what a hook reads.
func (s *Session) Payload(event string, fields Fields) []byte {
	all := Fields{"session_id": s.ID, "transcript_path": s.Transcript, "cwd": s.Dir, "hook_event_name": event}
	maps.Copy(all, fields)
	payload, err := json.Marshal(all)
	s.check(err)
	return payload
}

// Hook prepares one hook's process.
func (s *Session) Hook(command string, payload []byte) *exec.Cmd {
	cmd := s.shell(command)
	cmd.Env = append(cmd.Env, "CLAUDE_PROJECT_DIR="+s.Dir)
	cmd.Stdin = bytes.NewReader(payload)
	return cmd
}

func (s *Session) shell(command string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", command)
	cmd.Dir = s.Dir
	cmd.Env = slices.Concat(s.Env, []string{"CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID=" + s.ID, "PWD=" + s.Dir})
	return cmd
}

// Commands lists the hooks that the settings give for an event and a tool, each once.
func (s *Session) Commands(event, tool string) []string {
	var commands []string
	for _, path := range s.Settings {
		data, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		var settings struct {
			Hooks map[string][]struct {
				Matcher string
				Hooks   []struct{ Command string }
			}
		}
		s.check(json.Unmarshal(data, &settings))
		for _, group := range settings.Hooks[event] {
			matches := group.Matcher == "" || regexp.MustCompile("^("+group.Matcher+")$").MatchString(tool)
			for _, hook := range group.Hooks {
				if matches && !slices.Contains(commands, hook.Command) {
					commands = append(commands, hook.Command)
				}
			}
		}
	}
	return commands
}
