// Package githook reads what git tells its hooks.
package githook

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/attribution/internal/githook/trailer"
	"github.com/trace/trace/attribution/internal/objects"
	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/git"
	"github.com/trace/trace/tracecore/workspace"
)

// CommitCommand returns the arguments of the git commit that runs this hook, or nil.
func CommitCommand(ctx context.Context, env tracecore.Env) []string {
	if env.Get("GIT_INDEX_FILE") == "" {
		return nil
	}
	return git.Caller(ctx, env)
}

// IsAmend falls back on the author's date, which an amend keeps and git hands to its hooks.
func IsAmend(env tracecore.Env, command []string, head *objects.Commit) bool {
	if command != nil {
		return slices.ContainsFunc(command, func(arg string) bool { return len(arg) >= len("--am") && strings.HasPrefix("--amend", arg) })
	}
	return env.Get("GIT_AUTHOR_DATE") == fmt.Sprintf("@%d %s", head.Author.Time, head.Author.Zone) && env.Get("GIT_AUTHOR_EMAIL") == head.Author.Email
}

// MessageStyle asks git for its settings only when they can matter, which spares a process for git commit -m.
func MessageStyle(ctx context.Context, ws workspace.Workspace, command []string, message string) trailer.Style {
	edited := ws.Env.Get("GIT_EDITOR") != ":"
	if !edited && !strings.Contains("\n"+message, "\n#") {
		return trailer.Style{}
	}
	// It exits 1 when nothing is set.
	out, _ := ws.Git().Line(ctx, "config", "-z", "--get-regexp", `^(core\.comment(char|string)|commit\.(cleanup|template))$`)
	set := map[string]string{}
	for pair := range strings.SplitSeq(out, "\x00") {
		key, value, _ := strings.Cut(pair, "\n")
		set[key] = value
	}
	for n, arg := range command {
		if name, value, ok := strings.Cut(arg, "="); ok && (name == "--cleanup" || name == "--template") {
			set["commit."+name[2:]] = value
		} else if (arg == "-t" || arg == "--template") && n+1 < len(command) {
			set["commit.template"] = filepath.Join(ws.Env.Get("GIT_PREFIX"), command[n+1])
		}
	}
	style := trailer.Style{Comment: cmp.Or(set["core.commentstring"], set["core.commentchar"], "#")}
	if style.Comment == "auto" {
		// Git's own closing comment shows which character it chose.
		rest := strings.TrimSpace(message)
		rest = rest[strings.LastIndexByte(rest, '\n')+1:] + "#"
		if !strings.Contains(";@!$%^&|:", rest[:1]) {
			rest = "#"
		}
		style.Comment = rest[:1]
	}
	if !edited && set["commit.cleanup"] != "strip" {
		style.Comment = ""
	}
	if path := set["commit.template"]; path != "" && edited {
		if rest, ok := strings.CutPrefix(path, "~/"); ok {
			path = filepath.Join(ws.Env.Home(), rest)
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(ws.Root, path)
		}
		template, _ := files.ReadLimited(path, 1<<20)
		style.Template = string(template)
	}
	return style
}
