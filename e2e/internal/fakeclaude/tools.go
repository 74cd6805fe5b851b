package fakeclaude

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Write writes a whole file. The functions are what happens at the permission prompt.
func (s *Session) Write(name, content string, atPrompt ...func()) *Call {
	return s.change("Write", Fields{"file_path": s.path(name), "content": content}, atPrompt, func(string) string { return content })
}

// Edit replaces the first occurrence of a text. The functions are what happens at the permission prompt.
func (s *Session) Edit(name, old, replacement string, atPrompt ...func()) *Call {
	input := Fields{"file_path": s.path(name), "old_string": old, "new_string": replacement}
	return s.change("Edit", input, atPrompt, func(text string) string {
		if !strings.Contains(text, old) {
			s.Fatalf("%q is not in %s", old, name)
		}
		return strings.Replace(text, old, replacement, 1)
	})
}

func (s *Session) change(tool string, input Fields, atPrompt []func(), apply func(string) string) *Call {
	call := s.Begin(tool, input)
	for _, act := range atPrompt {
		act()
	}
	began := time.Now()
	path := input["file_path"].(string)
	response := Fields{"filePath": path, "originalFile": nil}
	original, err := os.ReadFile(path)
	if err == nil {
		response["originalFile"] = string(original)
	}
	s.check(os.MkdirAll(filepath.Dir(path), 0o755))
	s.check(os.WriteFile(path, []byte(apply(string(original))), 0o644))
	s.Finish(call, began, response, "Done.", false)
	return call
}

// Sh runs a shell command, which may fail. The functions are what happens elsewhere while it runs.
func (s *Session) Sh(command string, meanwhile ...func()) *Call {
	call := s.Begin("Bash", Fields{"command": command})
	began := time.Now()
	for _, act := range meanwhile {
		act()
	}
	output, err := s.shell(command).CombinedOutput()
	s.Finish(call, began, Fields{"stdout": string(output)}, string(output), err != nil)
	return call
}

func (s *Session) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}
