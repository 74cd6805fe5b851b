package claude

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/native"
)

// skillIntro starts the row that holds a skill's text, whoever asked for it.
const skillIntro = "Base directory for this skill: "

// typedSkill returns the call that a "/skill" prompt stands for. No tool hook follows it.
func typedSkill(event agent.Event, env tracecore.Env) agent.Call {
	command, typed := strings.CutPrefix(event.Prompt, "/")
	if words := strings.Fields(command); typed && len(words) > 0 {
		if dir := findSkill(words[0], event, env); dir != "" {
			return agent.Call{Kind: agent.SkillCall, Canonical: "Skill", SkillDir: dir}
		}
	}
	return agent.Call{}
}

// findSkill looks for a skill's folder where Claude Code does, since no hook names it.
func findSkill(skill string, event agent.Event, env tracecore.Env) string {
	plugin, short, inPlugin := strings.Cut(skill, ":")
	if inPlugin {
		skill = short
	}
	if !filepath.IsLocal(skill) {
		return ""
	}
	if inPlugin {
		return native.FindSkill(pluginSkillDirs(plugin, skill, env)...)
	}
	dirs := []string{filepath.Join(userDir(env), "skills", skill)}
	for _, dir := range []string{event.Home, event.Cwd} {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			dirs = append(dirs, filepath.Join(dir, ".claude", "skills", skill))
		}
	}
	return native.FindSkill(dirs...)
}

func pluginSkillDirs(plugin, skill string, env tracecore.Env) []string {
	var dirs []string
	installed := native.Document(filepath.Join(userDir(env), "plugins", "installed_plugins.json"))
	for key, copies := range installed.Get("plugins").All() {
		if strings.HasPrefix(key.Str, plugin+"@") {
			for _, one := range copies.Array() {
				dirs = append(dirs, filepath.Join(one.Get("installPath").Str, "skills", skill))
			}
		}
	}
	return dirs
}

// skillRequest is the latest call or slash command that may load a skill.
type skillRequest struct {
	name   string
	byUser bool
}

// use describes the skill whose text answers the request.
func (r skillRequest) use(text string) agent.SkillUse {
	dir, _, _ := strings.Cut(strings.TrimPrefix(text, skillIntro), "\n")
	dir = strings.Clone(strings.TrimSpace(dir))
	use := agent.SkillUse{Name: cmp.Or(r.name, filepath.Base(dir)), Dir: dir, ByUser: r.byUser}
	if strings.Contains(use.Name, ":") || strings.Contains(filepath.ToSlash(dir), "/.claude/plugins/") {
		use.Source = "plugin"
	}
	return use
}
