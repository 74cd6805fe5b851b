// Command standin plays the chainloop CLI in tests, with the limits and error
// texts of version 1.106.1. It contacts nothing, and refuses unknown flags,
// wrong order, bad names and malformed materials.
//
// Build it as "chainloop" into a folder on PATH. Variables steer it:
//
//	STANDIN_DIR     required; gets calls.log, and pushed/N/ with each material under its name, and git.head
//	STANDIN_FAIL    a command that fails: init, add, push or describe
//	STANDIN_HANG    a command that does not end: init, add, push or describe
//	STANDIN_MODE    any of the modes in server.go
//	STANDIN_REFUSE  the id of a session whose document fails the schema in any form
//	STANDIN_ORG     the organization of its token, which wins over --org
//
// The file STANDIN_DIR/mode adds to STANDIN_MODE, for a change in mid-session.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

var errGate = errors.New(`the policy "no-ai" is configured as a gate and has violations`)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "ERR", err)
		if errors.Is(err, errGate) {
			os.Exit(4)
		}
		os.Exit(1)
	}
}

func run(args []string) error {
	dir := os.Getenv("STANDIN_DIR")
	if dir == "" || len(args) < 2 {
		return errors.New("STANDIN_DIR and a command are required")
	}
	log, err := os.OpenFile(filepath.Join(dir, "calls.log"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	fmt.Fprintln(log, strings.Join(args, " "))
	switch {
	case os.Getenv("STANDIN_HANG") == args[1]:
		time.Sleep(time.Minute)
	case os.Getenv("STANDIN_FAIL") == args[1]:
		return errors.New("connection refused")
	}
	if err := connect(args[1]); err != nil {
		return err
	}
	flags := pflag.NewFlagSet("chainloop", pflag.ContinueOnError)
	flags.StringP("output", "o", "table", "")
	state := flags.String("local-state-path", "", "")
	parse := func(required ...string) error {
		err := flags.Parse(args[2:])
		if flags.NArg() > 0 || slices.ContainsFunc(required, func(name string) bool { return !flags.Changed(name) }) {
			err = cmp.Or(err, fmt.Errorf("expected the flags %v and no argument", required))
		}
		if _, missing := os.Stat(*state); missing != nil && args[1] != "init" && args[1] != "describe" {
			err = cmp.Or(err, errors.New("attestation not initialized"))
		}
		return err
	}
	switch args[0] + " " + args[1] {
	case "organization describe":
		fmt.Println(identity())
		return parse("output")
	case "attestation init":
		return initRun(flags, parse, state)
	case "attestation add":
		return add(flags, parse, state)
	case "attestation push":
		if err := parse("output"); err != nil {
			return err
		}
		return push(dir, *state)
	case "attestation reset":
		flags.String("trigger", "", "")
		flags.String("reason", "", "")
		if err := parse("trigger"); err != nil {
			return err
		}
		return os.Remove(*state)
	}
	return errors.New("unknown command")
}

func initRun(flags *pflag.FlagSet, parse func(...string) error, state *string) error {
	for _, name := range []string{"workflow", "project", "contract", "version"} {
		flags.String(name, "", "")
	}
	for _, name := range []string{"latest-version", "replace", "yes"} {
		flags.Bool(name, false, "")
	}
	org := flags.String("org", "default", "")
	if err := parse("workflow", "project", "yes", "local-state-path", "output"); err != nil {
		return err
	}
	if flags.Changed("version") && flags.Changed("latest-version") {
		return errors.New("--version and --latest-version exclude each other")
	}
	head, err := describeHead()
	if err != nil {
		return err
	}
	project, _ := flags.GetString("project")
	contract, _ := flags.GetString("contract")
	if err := startRun(project, contract); err != nil {
		return err
	}
	name := cmp.Or(os.Getenv("STANDIN_ORG"), *org)
	fmt.Printf(`{"attestationID":"1","workflowMeta":{"Organization":%q}}`, name)
	return errors.Join(os.WriteFile(*state, []byte(name), 0o600), os.Mkdir(*state+".materials", 0o700),
		os.WriteFile(filepath.Join(*state+".materials", headFile), []byte(head), 0o600))
}

func add(flags *pflag.FlagSet, parse func(...string) error, state *string) error {
	name := flags.String("name", "", "")
	kind := flags.String("kind", "", "")
	value := flags.String("value", "", "")
	annotations := flags.StringSlice("annotation", nil, "")
	if err := parse("name", "kind", "value"); err != nil {
		return err
	}
	data, err := os.ReadFile(*value)
	switch {
	case err != nil || len(data) == 0 || !filepath.IsAbs(*value):
		return errors.New("the value is not the absolute path of a file with content")
	case !label.MatchString(*name):
		return errors.New("bad material name")
	case slices.ContainsFunc(*annotations, func(pair string) bool { _, text, _ := strings.Cut(pair, "="); return text == "" }):
		return errors.New("an annotation is not key=value")
	case *kind == "CHAINLOOP_AI_CODING_SESSION":
		err = checkSession(data)
	case *kind != "EVIDENCE":
		err = errors.New("unknown kind")
	}
	if err != nil {
		return err
	}
	if mode("inline") && len(data) > 500<<10 {
		return fmt.Errorf("this file is too big for the INLINE CAS backend: fileSize=%.1fK, maxSize=500K", float64(len(data))/1024)
	}
	fmt.Printf(`[{"name":%q,"type":%q}]`, *name, *kind)
	return os.WriteFile(filepath.Join(*state+".materials", *name), data, 0o600)
}

func checkSession(data []byte) error {
	var doc struct {
		Data struct {
			Session struct{ ID, Mode string }
			Spec    []any
			Changes struct {
				Files []struct {
					Ranges []struct{ Attribution *string } `json:"line_ranges"`
				}
			} `json:"code_changes"`
		}
	}
	if err := json.Unmarshal(data, &doc); err != nil || doc.Data.Session.ID == "" || doc.Data.Session.ID == os.Getenv("STANDIN_REFUSE") {
		return errors.New("AI coding session validation failed: jsonschema: not a session")
	}
	newer := doc.Data.Spec != nil || doc.Data.Session.Mode != ""
	for _, file := range doc.Data.Changes.Files {
		for _, lines := range file.Ranges {
			newer = newer || lines.Attribution != nil
		}
	}
	if newer && mode("august") {
		return errors.New("AI coding session validation failed: jsonschema: additionalProperties 'attribution' not allowed")
	}
	return nil
}

func push(dir, state string) error {
	if err := checkAttestation(state + ".materials"); err != nil {
		return err
	}
	org, err := os.ReadFile(state)
	earlier, _ := os.ReadDir(filepath.Join(dir, "pushed"))
	number := len(earlier) + 1
	if err := errors.Join(err, os.CopyFS(filepath.Join(dir, "pushed", fmt.Sprint(number)), os.DirFS(state+".materials")), os.Remove(state)); err != nil {
		return err
	}
	fmt.Printf(`{"isPushed":true,"has_policy_violations":%t,"digest":"sha256:%064d","attestation_view_url":"https://chainloop.example/u/%s/workflow-runs/sha256:%064d"}`,
		mode("gate") || mode("violations"), number, org, number)
	if mode("gate") {
		return errGate
	}
	return nil
}
