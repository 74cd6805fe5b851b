package controlplane

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/evidence"
	"github.com/trace/trace/evidence/controlplane/internal/program"
	"github.com/trace/trace/evidence/internal/document"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/workspace"
)

const policyGateStatus = 4

// attestation drives the CLI through one run.
type attestation struct {
	ws      workspace.Workspace
	batch   batch
	options Options

	scratch string   // holds the CLI's state and the materials
	dir     string   // where the CLI runs
	started bool     // the control plane has taken the target
	names   []string // of the materials so far
}

type status struct {
	Workflow   struct{ Organization string } `json:"workflowMeta"`
	Digest     string                        `json:"digest"`
	ViewURL    string                        `json:"attestation_view_url"`
	Violations bool                          `json:"has_policy_violations"`
}

func (a *attestation) run(ctx context.Context, size int64, args ...string) (status, error) {
	limit := cmp.Or(a.options.Timeout, time.Minute+time.Duration(size>>18)*time.Second)
	args = slices.Concat([]string{"attestation"}, args, []string{"--local-state-path", filepath.Join(a.scratch, "state.json")})
	out, err := program.Run(ctx, a.ws.Env, a.dir, limit, args...)
	var result status
	_ = json.Unmarshal(out, &result) // The exit status decides; the output only adds details.
	return result, err
}

// attest returns a receipt for each set, or none.
func (a *attestation) attest(ctx context.Context) (receipts []Receipt, err error) {
	a.scratch = a.ws.Private("upload-scratch")
	if err := errors.Join(os.RemoveAll(a.scratch), os.MkdirAll(a.scratch, files.PrivateDir)); err != nil {
		return nil, err
	}
	defer os.RemoveAll(a.scratch)
	a.dir, err = os.MkdirTemp(a.ws.Env.Get("TMPDIR"), "trace-upload-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(a.dir)
	if err := stage(ctx, a.ws, a.dir, a.batch.sets); err != nil {
		return nil, err
	}
	run, err := a.run(ctx, 0, a.initArgs()...)
	if err != nil {
		return nil, err
	}
	defer func() {
		if receipts == nil {
			a.reset(ctx)
		}
	}()
	got, want := run.Workflow.Organization, a.batch.target().Organization
	if got != "" && want != "" && got != want {
		return nil, fmt.Errorf("the chainloop CLI works in the organization %q, not %q: check its token", got, want)
	}
	a.started = true
	var added []Receipt
	for _, set := range a.batch.sets {
		warnings, err := a.addSet(ctx, set.Set)
		if err != nil {
			return nil, err
		}
		added = append(added, Receipt{Session: set.Session, Warnings: warnings})
	}
	return a.push(ctx, added)
}

func (a *attestation) reset(ctx context.Context) {
	brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_, _ = a.run(brief, 0, "reset", "--trigger", "failure", "--reason", "the sessions could not be uploaded")
}

// push sends the attestation, and completes the receipts.
func (a *attestation) push(ctx context.Context, receipts []Receipt) ([]Receipt, error) {
	pushed, err := a.run(ctx, 0, "push", "-o", "json")
	failed, exited := errors.AsType[*program.Error](err)
	switch {
	case exited && failed.Code == policyGateStatus:
		err = fmt.Errorf("%w, and is not sent again: see its violations in Chainloop (%w)", ErrPolicy, err)
	case err != nil:
		return nil, err
	case pushed.Violations:
		warning := "The attestation was accepted, but it violates a policy: see " + cmp.Or(pushed.ViewURL, pushed.Digest+" in Chainloop")
		receipts[0].Warnings = append(receipts[0].Warnings, warning)
	}
	base, _, linked := strings.Cut(pushed.ViewURL, "/workflow-runs/")
	for i := range receipts {
		receipts[i].Digest = pushed.Digest
		receipts[i].AttestationLink = pushed.ViewURL
		if linked {
			receipts[i].Link = base + "/sessions/" + url.PathEscape(receipts[i].Session)
		}
	}
	return receipts, err
}

func (a *attestation) initArgs() []string {
	t := a.batch.target()
	args := []string{"init", "--workflow", t.Workflow, "--project", t.Project, "--replace", "--yes", "-o", "json"}
	for _, flag := range [][]string{{"--org", t.Organization}, {"--contract", t.Contract}, {"--version", t.Version}} {
		if flag[1] != "" {
			args = append(args, flag...)
		}
	}
	if t.Version == "" {
		args = append(args, "--latest-version")
	}
	return args
}

// addSet adds a session after its materials.
func (a *attestation) addSet(ctx context.Context, set *evidence.Set) (warnings []string, err error) {
	var session evidence.Material
	room := a.batch.extras.room()
	for _, m := range set.Materials {
		m.Name = a.uniqueName(m.Name)
		if m.Kind == document.Kind {
			session = m
			continue
		}
		leftOut := fmt.Sprintf("The material %s is too large for the control plane: it is in the stored set only.", m.Name)
		if weight(m) > room {
			warnings = append(warnings, leftOut)
			continue
		}
		room -= weight(m)
		err := a.add(ctx, m, func(w io.Writer) error { return set.CopyMaterial(w, m.Digest) })
		if program.MaterialTooBig(err) {
			warnings = append(warnings, leftOut)
		} else if err != nil {
			return nil, err
		}
	}
	form := reduced{set: set, digest: session.Digest}
	for {
		err := a.add(ctx, session, form.write)
		switch {
		case program.MaterialTooBig(err) && !form.short:
			form.short = true
		case failsSchema(err) && !form.august:
			form.august = true
		default:
			return append(warnings, form.warnings()...), err
		}
	}
}

// uniqueName keeps sessions whose ids start alike from replacing each other's materials.
func (a *attestation) uniqueName(base string) string {
	name := base
	for n := 2; slices.Contains(a.names, name); n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	a.names = append(a.names, name)
	return name
}

func (a *attestation) add(ctx context.Context, m evidence.Material, write func(io.Writer) error) error {
	dir, err := os.MkdirTemp(a.scratch, "material-")
	if err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, workspace.SafeName(m.File)), os.O_WRONLY|os.O_CREATE, files.PrivateFile)
	if err != nil {
		return err
	}
	if err := errors.Join(write(file), file.Close()); err != nil {
		return err
	}
	args := []string{"add", "--name", m.Name, "--kind", m.Kind, "--value", file.Name(), "-o", "json"}
	for _, key := range slices.Sorted(maps.Keys(m.Annotations)) {
		pair := key + "=" + m.Annotations[key]
		if strings.ContainsAny(pair, ",\"\r\n") { // The CLI reads the flag as CSV.
			pair = `"` + strings.ReplaceAll(pair, `"`, `""`) + `"`
		}
		args = append(args, "--annotation", pair)
	}
	_, err = a.run(ctx, m.Size, args...)
	return err
}

func failsSchema(err error) bool {
	return !program.LoggedOut(err) && program.Says(err, "schema", "additionalproperties", "additional propert", "validation")
}
