package conversation

import (
	"slices"
	"strings"
)

// The canonical names of tools, which lessons also use.
const (
	Bash  = "Bash"
	Read  = "Read"
	Write = "Write"
	Edit  = "Edit"
	Glob  = "Glob"
	List  = "LS"
	Agent = "Agent"
)

// Tool returns the canonical name of any agent's tool, or the name itself.
// It goes by the words in the name, which all agents choose alike.
func Tool(name string) string {
	words := strings.Split(strings.ToLower(name), "_")
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	// Beside other words, "write" may be about anything, as in write_stdin.
	onFiles := len(words) == 1 || has("file", "files", "directory", "apply")
	switch {
	case has("mcp"):
		return name
	case has("bash", "shell", "powershell", "command"), name == "Monitor", name == "run_in_terminal":
		return Bash
	case !onFiles:
		return name
	case has("read", "view"):
		return Read
	case has("write"), has("create") && !has("directory"):
		return Write
	case has("edit", "multiedit", "notebookedit", "strreplace", "replace", "patch"):
		return Edit
	case has("glob", "find"):
		return Glob
	case has("ls", "list"):
		return List
	case has("task"):
		return Agent
	}
	return name
}

// WritesFiles reports whether a tool puts its input into files.
func WritesFiles(name string) bool {
	tool := Tool(name)
	return tool == Write || tool == Edit
}
