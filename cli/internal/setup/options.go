// Package setup holds the commands that switch recording on or off.
package setup

import (
	"cmp"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/evidence/controlplane"
	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/config"
)

// options are the flags of init. Only those given change anything.
type options struct {
	given func(flag string) bool

	local, required, lessons, specs, trustAllowlists  bool
	private, global, event, trailer                   bool
	leaveOut                                          []string
	project, organization, workflow, contract         string
	share, shareRemote, shareRefs, signKey, tracePath string
	retentionDays                                     int
}

func defineOptions(flags *pflag.FlagSet) *options {
	o := &options{given: flags.Changed}
	flags.BoolVar(&o.private, "private", false, "record in this clone only, with nothing for git to see")
	flags.BoolVar(&o.global, "global", false, "set up your own agent settings, to record every repository privately")
	flags.StringArrayVar(&o.leaveOut, "leave-out", nil, "with --global: do not record the repositories in this `folder`")
	flags.BoolVar(&o.trailer, "trailer", false, "with --private or --global: name the sessions in commit messages")
	flags.BoolVar(&o.event, "event", false, "look for no agent: yours reports through trace-hook event")
	flags.BoolVar(&o.lessons, "lessons", false, "show the agent lessons from past mistakes (--lessons=false stops it)")
	flags.BoolVar(&o.specs, "specs", true, "ask the agent to capture its specs (--specs=false stops it)")
	flags.BoolVar(&o.local, "local", false, "keep evidence on this machine (the default)")
	flags.StringVar(&o.project, "project", "", "upload evidence to this Chainloop `project`")
	flags.StringVar(&o.organization, "org", "", "the Chainloop `organization`")
	flags.StringVar(&o.workflow, "workflow", "", "the Chainloop `workflow` (default ai-coding-session)")
	flags.StringVar(&o.contract, "contract", "", "the `contract` for a new Chainloop workflow")
	flags.StringVar(&o.share, "share", "", "send `what` to the git remote at each push: attribution, totals, conversation, evidence or none")
	flags.IntVar(&o.retentionDays, "retention-days", 0, "forget this clone's conversations, stored and shared, after this many `days` (0 keeps them)")
	flags.StringVar(&o.shareRemote, "share-remote", "", "the `remote` that this clone shares with (default origin)")
	flags.StringVar(&o.shareRefs, "share-refs", "", "the `prefix` of the shared refs, such as refs/heads/trace (default refs/trace)")
	flags.StringVar(&o.signKey, "sign-key", "", "sign with this SSH or PEM key `file`, in this clone (empty stops it)")
	flags.StringVar(&o.tracePath, "trace-path", "", "keep Trace's data in this `folder`, from the repository root (default .git/chainloop-trace)")
	flags.BoolVar(&o.required, "require-trace", false, "block a push whose evidence cannot be stored or uploaded")
	flags.BoolVar(&o.trustAllowlists, "trust-allowlists", false, "let the repository's .gitleaks.toml exempt secrets, in this clone")
	return o
}

// settings works out the keys to change in the config file.
func (o *options) settings(current config.Config) ([]install.Setting, error) {
	storage, err := o.storage(current)
	if err != nil {
		return nil, err
	}
	if err := (controlplane.Target{Project: o.project, Contract: o.contract}).Check(); err != nil {
		return nil, console.Usagef("%w", err)
	}
	if err := config.CheckShareRefs(o.shareRefs); err != nil && o.shareRefs != "" {
		return nil, console.Usagef("--share-refs %w", err)
	}
	var settings []install.Setting
	if storage != current.Storage {
		settings = []install.Setting{{Key: config.KeyVersion, Value: config.Version}, {Key: config.KeyStorage, Value: string(storage)}}
	}
	if o.retentionDays < 0 {
		return nil, console.Usagef("--retention-days takes a number of days, or 0 to keep conversations")
	}
	if o.given("share") {
		shared, err := shareSettings(o.share)
		if err != nil {
			return nil, err
		}
		settings = append(settings, shared...)
	}
	for _, flag := range []struct {
		name, key    string
		value, unset any
	}{
		{"org", config.KeyOrganization, o.organization, ""},
		{"project", config.KeyProject, o.project, ""},
		{"workflow", config.KeyWorkflow, o.workflow, ""},
		{"contract", config.KeyContract, o.contract, ""},
		{"trace-path", config.KeyPath, o.tracePath, ""},
		{"share-refs", config.KeyShareRefs, o.shareRefs, ""},
		{"require-trace", config.KeyRequired, o.required, false},
		{"lessons", config.KeyLessons, o.lessons, false},
		{"trailer", config.KeyTrailer, o.trailer, false},
		{"specs", config.KeySpecs, o.specs, true},
	} {
		if flag.value == flag.unset {
			flag.value = nil
		}
		if o.given(flag.name) {
			settings = append(settings, install.Setting{Key: flag.key, Value: flag.value})
		}
	}
	if o.given("require-trace") {
		settings = append(settings, install.Setting{Key: config.KeyOldRequired})
	}
	return settings, nil
}

func (o *options) agentOptions(current config.Config) agent.Options {
	return agent.Options{Lessons: o.lessons || (current.Lessons && !o.given("lessons"))}
}

func (o *options) storage(current config.Config) (config.Storage, error) {
	storage := cmp.Or(current.Storage, config.Local)
	switch {
	case o.local && o.given("project"):
		return "", console.Usagef("--local and --project exclude each other")
	case o.given("project") && o.project == "":
		return "", console.Usagef("--project needs a name")
	case o.local:
		storage = config.Local
	case o.given("project"):
		storage = config.ControlPlane
	}
	for _, flag := range []string{"org", "workflow", "contract"} {
		if o.given(flag) && storage == config.Local {
			return "", console.Usagef("--%s needs --project", flag)
		}
	}
	return storage, nil
}
