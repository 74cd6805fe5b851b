package hookfile

import (
	"strings"

	"github.com/trace/trace/tracecore/agent"
)

// ForUser turns a project's hook command for the named agent into that of the user's own settings.
func ForUser(command, name string) string {
	return strings.ReplaceAll(command, program+" "+name, program+" "+name+" "+agent.UserFlag)
}
