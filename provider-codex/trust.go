package codex

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/hookfile"
	"github.com/tidwall/gjson"
)

// trustKey names a hook in the user's configuration, by its position.
func trustKey(file, event string, group, index int) string {
	return fmt.Sprintf("%s:%s:%d:%d", file, snakeCase(event), group, index)
}

// trustHash is what Codex stores when a hook is accepted. Its form is observed, not documented.
func trustHash(event, matcher string, h hookfile.Handler) string {
	if runtime.GOOS == "windows" {
		h.Command = cmp.Or(h.CommandWindows, h.Command)
	}
	handler := map[string]any{"async": false, "command": h.Command, "timeout": cmp.Or(h.Timeout, 600), "type": h.Type}
	if h.StatusMessage != "" {
		handler["statusMessage"] = h.StatusMessage
	}
	identity := map[string]any{"event_name": snakeCase(event), "hooks": []any{handler}}
	if matcher != "" {
		identity["matcher"] = matcher
	}
	data, _ := agent.Marshal(identity)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}

func snakeCase(event string) string {
	var out strings.Builder
	for i, r := range event {
		if i > 0 && unicode.IsUpper(r) {
			out.WriteByte('_')
		}
		out.WriteRune(unicode.ToLower(r))
	}
	return out.String()
}

// config is the part of config.toml that decides whether hooks run.
type config struct {
	Features struct {
		Hooks *bool
	}
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	}
	Hooks struct {
		State map[string]struct {
			TrustedHash string `toml:"trusted_hash"`
			Enabled     *bool
		}
	}
}

func readConfig(path string) (c config, err error) {
	data, err := files.ReadLimited(path, hookfile.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	if err == nil {
		err = toml.Unmarshal(files.TrimBOM(data), &c)
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	return c, err
}

// trusts reports whether the first of the folders that has a verdict is trusted.
func (c config) trusts(dirs ...string) bool {
	for _, dir := range dirs {
		if level := cmp.Or(c.Projects[dir].TrustLevel, c.Projects[files.Resolve(dir)].TrustLevel); level != "" {
			return level == "trusted"
		}
	}
	return false
}

// skipped lists the events whose hook of ours Codex will not run.
func (c config) skipped(path string, settings gjson.Result) (unreviewed, disabled []string) {
	for event, groups := range settings.Get("hooks").All() {
		for g, group := range groups.Array() {
			for i, raw := range group.Get("hooks").Array() {
				var handler hookfile.Handler
				if json.Unmarshal([]byte(raw.Raw), &handler) != nil || !hookfile.Runs(handler.Command, name) {
					continue
				}
				state := cmp.Or(c.Hooks.State[trustKey(path, event.Str, g, i)], c.Hooks.State[trustKey(files.Resolve(path), event.Str, g, i)])
				switch {
				case state.Enabled != nil && !*state.Enabled:
					disabled = append(disabled, event.Str)
				case state.TrustedHash != trustHash(event.Str, group.Get("matcher").Str, handler):
					unreviewed = append(unreviewed, event.Str)
				}
			}
		}
	}
	return unreviewed, disabled
}

func (provider) Diagnose(_ context.Context, site agent.Site) []agent.Problem {
	var problems []agent.Problem
	report := func(fix, cause string, args ...any) {
		problems = append(problems, agent.Problem{Cause: fmt.Sprintf(cause, args...), Fix: fix})
	}
	path := filepath.Join(site.Primary, settingsPath)
	settings := hookfile.Read(path)
	if site.Primary != site.Root && !hookfile.Installed(settings, name) {
		report("Run trace init --codex in "+site.Primary+".",
			"In a linked worktree Codex reads only the primary checkout's hooks, and %s lacks Trace's.", path)
	}
	for key := range settings.Keys() {
		if key.Str != "hooks" && key.Str != "description" {
			report("Remove that key.", "Codex rejects %s because of its key %q.", path, key.Str)
		}
	}

	configPath := filepath.Join(userDir(site.Env), "config.toml")
	user, err := readConfig(configPath)
	if err != nil {
		report("Repair that file.", "%s: %v.", configPath, err)
		return problems
	}
	project, _ := readConfig(filepath.Join(site.Root, ".codex", "config.toml"))
	if enabled := cmp.Or(project.Features.Hooks, user.Features.Hooks); enabled != nil && !*enabled {
		report("Remove `hooks = false` from [features] in config.toml.", "Hooks are switched off in Codex's configuration.")
	}
	if !user.trusts(site.Root, site.Primary) {
		report("Start codex there and trust the folder when it asks.", "%s is not trusted in Codex, which then ignores its hooks.", site.Primary)
	}
	unreviewed, disabled := user.skipped(path, settings)
	if len(unreviewed) > 0 {
		report("Start codex, open /hooks and trust those labelled Trace.",
			"Trace's hooks for %s are not trusted in Codex, which skips them silently.", strings.Join(unreviewed, ", "))
	}
	if len(disabled) > 0 {
		report("Start codex, open /hooks and switch on those labelled Trace.", "Trace's hooks for %s are switched off in Codex.", strings.Join(disabled, ", "))
	}
	return problems
}
