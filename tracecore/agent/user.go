package agent

import "github.com/trace/trace/tracecore"

// UserFlag follows the agent's name in a hook of the user's own settings. A
// project's hook may report the same event, and the flag tells the two apart.
const UserFlag = "--global"

// UserConfigurer is a provider whose agent takes hooks from the user's own settings, for every folder.
type UserConfigurer interface {
	// UserSettings returns the file for those hooks, whose Path is relative to dir.
	UserSettings(options Options, env tracecore.Env) (dir string, file SettingsFile)
}

// UserDiagnoser is a provider whose agent can skip the user's own hooks.
type UserDiagnoser interface {
	// DiagnoseUser only reads. It never grants trust.
	DiagnoseUser(env tracecore.Env) []Problem
}
