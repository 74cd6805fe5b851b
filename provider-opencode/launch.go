package opencode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/trace/trace/tracecore"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/hookfile"
	"github.com/trace/trace/tracecore/native"
)

// OPENCODE_CONFIG_DIR would do for version 1, but in version 2 it replaces the user's configuration.
func (p provider) configVariable() string { return p.variable("CONFIG_CONTENT") }

func (p provider) Launch(request agent.LaunchRequest) (agent.Launch, error) {
	configVariable := p.configVariable()
	dir := filepath.Join(request.Scratch, "trace-plugin")
	config, err := withPlugin(request.Env.Get(configVariable), dir)
	if err != nil {
		return agent.Launch{}, fmt.Errorf("%s: %w: repair or unset it", configVariable, err)
	}
	args, err := p.privateServer(request)
	if err != nil {
		return agent.Launch{}, err
	}
	if err := p.plugin().WriteOneRun(filepath.Join(dir, "index.ts"), request); err != nil {
		return agent.Launch{}, err
	}
	env := request.Env.Without(configVariable).With(configVariable + "=" + config)
	if request.Dir != "" {
		env = env.Without("PWD").With("PWD=" + request.Dir) // OpenCode takes the project from it.
	}
	return agent.Launch{Args: args, Env: env}, nil
}

// withPlugin adds the plugin in dir to the user's inline configuration.
func withPlugin(current, dir string) (string, error) {
	standard, err := hookfile.Parse([]byte(current))
	if err != nil {
		return "", err
	}
	config := map[string]json.RawMessage{}
	if err := json.Unmarshal(standard, &config); err != nil || config == nil {
		return "", errors.New("it is not a JSON object")
	}
	var plugins []any
	if list, ok := config["plugin"]; ok && json.Unmarshal(list, &plugins) != nil {
		return "", errors.New(`"plugin" is not a list`)
	}
	link := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/")}
	config["plugin"], err = agent.Marshal(append(plugins, link.String()))
	if err != nil {
		return "", err
	}
	out, err := agent.Marshal(config)
	return string(out), err
}

// privateServer keeps OpenCode 2 away from its shared service, which would
// ignore our plugin, or keep it after the run.
func (p provider) privateServer(request agent.LaunchRequest) ([]string, error) {
	args := slices.Clone(request.Args)
	program := native.ProgramIndex(args, p.Programs...)
	if program < 0 {
		program = slices.IndexFunc(args, p.isPackage)
	}
	if program < 0 {
		if major, _ := p.majorVersion(context.Background(), []string{p.Name}, request.Env); major >= 2 {
			return nil, errors.New("the command does not name opencode, and OpenCode 2 needs an argument to load the hooks: use `trace run -- opencode ...`, or `trace init --opencode`")
		}
		return args, nil
	}
	words := args[program+1:]
	if end := slices.Index(words, "--"); end >= 0 {
		words = words[:end]
	}
	switch {
	case slices.Contains(words, "--pure"):
		return nil, fmt.Errorf("--pure switches %s's plugins off, so nothing would be recorded: leave it out", p.Title)
	case slices.ContainsFunc(words, namesServer):
		return nil, fmt.Errorf("hooks cannot be added to a server that is already running: leave the server out, or use `trace init --%s`", p.Name)
	case slices.Contains(words, "--standalone"), len(words) > 0 && startsNoClient(words[0]):
		return args, nil
	}
	// A program that cannot tell its version will not start either, and says why itself.
	if major, _ := p.majorVersion(context.Background(), args[:program+1], request.Env); major >= 2 {
		args = slices.Insert(args, program+1+len(words), "--standalone")
	}
	return args, nil
}

func namesServer(word string) bool {
	flag, _, _ := strings.Cut(word, "=")
	return flag == "--server" || flag == "--attach"
}

// startsNoClient lists the subcommands that do not take --standalone, or that need no hooks.
func startsNoClient(word string) bool {
	return slices.Contains([]string{
		"acp", "api", "auth", "debug", "mcp", "models", "pair", "plugin", "reload",
		"serve", "service", "session", "stats", "uninstall", "update", "upgrade",
	}, word)
}

// command prepares argv, whose program may be a name on env's PATH.
func command(ctx context.Context, argv []string, env tracecore.Env) (*exec.Cmd, error) {
	program := argv[0]
	if filepath.Base(program) == program {
		var err error
		program, err = env.LookPath(program)
		if err != nil {
			return nil, err
		}
	}
	cmd := exec.CommandContext(ctx, program, argv[1:]...)
	cmd.Env = env
	cmd.WaitDelay = time.Second
	return cmd, nil
}

// majorVersion asks the program, which prints "1.19.5" or "opencode v2.2.5".
func (p provider) majorVersion(ctx context.Context, argv []string, env tracecore.Env) (int, error) {
	if !p.second {
		return 1, nil // A fork counts its own versions.
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd, err := command(ctx, slices.Concat(argv, []string{"--version"}), env)
	if err != nil {
		return 0, err
	}
	out, err := cmd.Output()
	if err != nil {
		return 0, fmt.Errorf("opencode --version: %w", err)
	}
	major, _, _ := strings.Cut(strings.TrimLeftFunc(string(out), func(r rune) bool { return !unicode.IsDigit(r) }), ".")
	return strconv.Atoi(major)
}
