package gemini

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/hookfile"
	"github.com/trace/trace/tracecore/native"
)

const extensionName = "trace-run"

// Launch gives Gemini a home folder made of links to the user's own, with one
// more extension that holds the hooks. Gemini has no flag for hooks, and takes
// a system settings file only from a folder that root owns.
func (provider) Launch(request agent.LaunchRequest) (agent.Launch, error) {
	program, args, err := native.SplitCommand(request.Args, name, "gemini-cli")
	if err != nil {
		return agent.Launch{}, err
	}
	if home(request.Env) == "" {
		return agent.Launch{}, errors.New("HOME is not set, so Gemini CLI's own folder cannot be found")
	}
	command := hookfile.Quiet(request.Hook)
	if runtime.GOOS == "windows" {
		command = hookfile.QuietPowerShell(request.Hook)
	}
	definition, err := hooks(command, request.Options).Add(nil)
	if err != nil {
		return agent.Launch{}, err
	}
	linked := filepath.Join(request.Scratch, "home")
	extension := filepath.Join(linked, ".gemini", "extensions", extensionName)
	err = errors.Join(
		files.WriteAtomic(filepath.Join(extension, "gemini-extension.json"), []byte(`{"name":"`+extensionName+`","version":"1.0.0"}`), files.PrivateFile),
		files.WriteAtomic(filepath.Join(extension, "hooks", "hooks.json"), definition, files.PrivateFile),
		linkHome(native.Abs(request.Dir, home(request.Env)), linked),
	)
	if err != nil {
		return agent.Launch{}, fmt.Errorf("preparing a home folder for Gemini CLI: %w", err)
	}
	return agent.Launch{
		Args: slices.Concat(program, withExtension(args)),
		Env:  request.Env.With(trustVariable+"="+trustFile(request.Env), homeVariable+"="+linked),
	}, nil
}

func linkHome(own, linked string) error {
	// A link cannot stand in for a folder that is missing. Gemini would make these two itself.
	for _, dir := range []string{"tmp", "history"} {
		if err := os.MkdirAll(filepath.Join(own, ".gemini", dir), files.PrivateDir); err != nil {
			return err
		}
	}
	// A link to a file that is still missing lets a first login land in the right place.
	return errors.Join(
		linkEntries(own, linked),
		linkEntries(filepath.Join(own, ".gemini"), filepath.Join(linked, ".gemini"),
			"settings.json", "oauth_creds.json", "google_accounts.json", "gemini-credentials.json", "mcp-oauth-tokens.json", "installation_id", "state.json"),
		linkEntries(filepath.Join(own, ".gemini", "extensions"), filepath.Join(linked, ".gemini", "extensions")),
	)
}

// linkEntries links what from holds, and the further names, into a folder that keeps what it has.
func linkEntries(from, into string, names ...string) error {
	entries, _ := os.ReadDir(from)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	for _, entry := range names {
		if err := os.Symlink(filepath.Join(from, entry), filepath.Join(into, entry)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// withExtension adds ours to a user's choice of extensions, which would switch it off.
func withExtension(args []string) []string {
	for i, arg := range args {
		if arg == "--" {
			break
		}
		if flag, _, _ := strings.Cut(arg, "="); flag == "-e" || flag == "--extensions" {
			return slices.Insert(args, i, "--extensions="+extensionName)
		}
	}
	return args
}
