package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/cli/internal/install"
	"github.com/trace/trace/evidence/sign"
	"github.com/trace/trace/team"
	"github.com/trace/trace/tracecore/config"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

// Signer is `trace signer`.
func Signer() console.Command {
	return console.Command{
		Name:    "signer",
		Summary: "Sign your pushes, and list your key for the gate",
		Usage:   "[KEY_FILE] | --add LINE_OR_FILE",
		Details: "With no key file, it keeps this clone's key or else makes one. It turns on the\nsharing of records, writes your line to " + team.SignersFile + ",\nand says who must land it.",
		Example: "trace signer",
		Define: func(flags *pflag.FlagSet) console.Action {
			add := flags.String("add", "", "only list a teammate's public `key`: a .pub file, its line, or a line of allowed signers")
			return func(ctx context.Context, c console.Console, args []string) error {
				if len(args) > 1 || (len(args) == 1 && flags.Changed("add")) {
					return console.Usagef("give one key file, or --add with its line in quotes")
				}
				w, err := c.Workspace(ctx)
				if err != nil {
					return err
				}
				if flags.Changed("add") {
					return addTeammate(ctx, c, w, *add)
				}
				return becomeSigner(ctx, c, w, strings.Join(args, ""))
			}
		},
	}
}

func becomeSigner(ctx context.Context, c console.Console, w workspace.Workspace, keyFile string) error {
	if !w.Config.Enabled() {
		return errors.New("this repository records nothing to sign: run trace init first")
	}
	clone, err := w.Clone()
	if err != nil {
		return err
	}
	if keyFile != "" {
		clone.SignKey = c.Path(keyFile)
	}
	if clone.SignKey == "" {
		clone.SignKey, err = ownKey(c)
		if err != nil {
			return err
		}
	}
	signer, err := sign.LoadSigner(clone.SignKey, c.Env)
	if err != nil {
		return err
	}
	key := signer.Key()
	email, _ := w.Git().Line(ctx, "config", "user.email") // Without one, the key's fingerprint names the signer.
	key.Principals = []string{email}
	if _, err := team.ListSigner(w, key); err != nil {
		return err
	}
	if err := w.SaveClone(clone); err != nil {
		return err
	}
	c.Say("Each push from this clone is signed with %s.", clone.SignKey)
	if w.Config.Share == config.ShareNothing {
		plan := install.NewPlan(w)
		err := plan.SetConfig([]install.Setting{{Key: config.KeyShare, Value: string(config.ShareAttribution)}})
		if err == nil {
			err = plan.Apply()
		}
		if err != nil {
			return err
		}
		c.Say("Each push now shares its records with the git remote, where the gate reads them. Commit %s too.", filepath.Base(w.Config.File))
	}
	return sayWhoLands(ctx, c, w, key)
}

// ownKey returns the key that all of a person's clones share, and makes it at the first need.
func ownKey(c console.Console) (string, error) {
	folder := cmp.Or(c.Env.Get("XDG_CONFIG_HOME"), filepath.Join(c.Env.Home(), ".config"))
	if !filepath.IsAbs(folder) {
		return "", errors.New("there is no home folder to keep a key in: name a key file")
	}
	path := filepath.Join(folder, "trace", "signing_key")
	created, err := sign.CreateKey(path)
	if created && err == nil {
		c.Say("Made a key with no passphrase, which opens nothing else.")
	}
	return path, err
}

func addTeammate(ctx context.Context, c console.Console, w workspace.Workspace, lineOrFile string) error {
	data, err := files.ReadLimited(c.Path(lineOrFile), maxKeyFile)
	if err != nil && strings.Contains(lineOrFile, " AAAA") {
		data = []byte(lineOrFile)
	} else if errors.Is(err, fs.ErrNotExist) {
		return errors.New("--add takes a public key's file or its whole line, and got neither")
	} else if err != nil {
		return err
	}
	keys, err := sign.ParseAllowedSigners(data)
	if err != nil || len(keys) == 0 {
		keys, err = sign.ParsePublicKeys(data)
	}
	if err != nil {
		return fmt.Errorf("--add: %w", err)
	}
	for _, key := range keys {
		if _, err := team.ListSigner(w, key); err != nil {
			return err
		}
		if err := sayWhoLands(ctx, c, w, key); err != nil {
			return err
		}
	}
	return nil
}

func sayWhoLands(ctx context.Context, c console.Console, w workspace.Workspace, key sign.Key) error {
	rules, err := team.CurrentRules(ctx, w)
	if err != nil {
		return err
	}
	c.Print("%s", key.Line())
	i := slices.IndexFunc(rules.Signers, func(other sign.Key) bool { return other.ID() == key.ID() })
	names := rules.Names(c.Now())
	switch {
	case i >= 0 && !rules.Signers[i].ValidAt(c.Now()):
		return fmt.Errorf("%s on %s lists this key for another period: change its dates there, or name another key file", team.SignersFile, rules.Branch)
	case i >= 0:
		c.Say("%s on %s lists this key already.", team.SignersFile, rules.Branch)
	case len(names) == 0:
		c.Say("That line is in %s. Commit it and land it on the default branch yourself, before the gate is on.", team.SignersFile)
	default:
		c.Say("That line is in %s. It counts once it is on the default branch, and one of these must land it: %s.", team.SignersFile, strings.Join(names, ", "))
		c.Say("They can commit it themselves, or accept a pull request that has it with trace vouch --as unknown RANGE.")
	}
	return nil
}
