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
	target  Target
	options Options
	scratch string
	names   []string // of the materials so far
}

type status struct {
	Workflow struct{ Organization string } `json:"workflowMeta"`
	Digest   string                        `json:"digest"`
	ViewURL  string                        `json:"attestation_view_url"`
}

func (a *attestation) run(ctx context.Context, size int64, args ...string) (status, error) {
	limit := cmp.Or(a.options.Timeout, time.Minute+time.Duration(size>>18)*time.Second)
	args = slices.Concat([]string{"attestation"}, args, []string{"--local-state-path", filepath.Join(a.scratch, "state.json")})
	out, err := program.Run(ctx, a.ws.Env, a.ws.Root, limit, args...)
	var result status
	_ = json.Unmarshal(out, &result) // The exit status decides; the output only adds details.
	return result, err
}

// attest returns a receipt for each set or none, and the index of a set that the CLI refused, or -1.
func (a *attestation) attest(ctx context.Context, sets []queuedSet) (receipts []Receipt, refused int, err error) {
	a.scratch = a.ws.Private("upload-scratch")
	a.names = nil
	if err := errors.Join(os.RemoveAll(a.scratch), os.MkdirAll(a.scratch, files.PrivateDir)); err != nil {
		return nil, -1, err
	}
	defer os.RemoveAll(a.scratch)
	started, err := a.run(ctx, 0, a.initArgs()...)
	if err != nil {
		return nil, -1, err
	}
	defer func() {
		if receipts == nil {
			brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
			defer cancel()
			_, _ = a.run(brief, 0, "reset", "--trigger", "failure", "--reason", "the sessions could not be uploaded")
		}
	}()
	if got, want := started.Workflow.Organization, a.target.Organization; got != "" && want != "" && got != want {
		return nil, -1, fmt.Errorf("the chainloop CLI works in the organization %q, not %q: check its token", got, want)
	}
	var added []Receipt
	for i, set := range sets {
		warnings, err := a.addSet(ctx, set.Set)
		if err != nil {
			if !tooBig(err) && !failsSchema(err) {
				i = -1
			}
			return nil, i, fmt.Errorf("session %s: %w", set.session, err)
		}
		added = append(added, Receipt{Session: set.session, Warnings: warnings})
	}
	pushed, err := a.run(ctx, 0, "push", "-o", "json")
	if failed, ok := errors.AsType[*program.Error](err); ok && failed.Code == policyGateStatus {
		err = fmt.Errorf("%w: %w", ErrPolicy, err)
	} else if err != nil {
		return nil, -1, err
	}
	base, _, linked := strings.Cut(pushed.ViewURL, "/workflow-runs/")
	for i := range added {
		added[i].Digest = pushed.Digest
		added[i].AttestationLink = pushed.ViewURL
		if linked {
			added[i].Link = base + "/sessions/" + url.PathEscape(added[i].Session)
		}
	}
	return added, -1, err
}

func (a *attestation) initArgs() []string {
	t := a.target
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
	for _, m := range set.Materials {
		m.Name = a.uniqueName(m.Name)
		if m.Kind == document.Kind {
			session = m
			continue
		}
		err := a.add(ctx, m, func(w io.Writer) error { return set.CopyMaterial(w, m.Digest) })
		if tooBig(err) {
			warnings = append(warnings, fmt.Sprintf("The material %s is too large for the control plane: it is in the stored set only.", m.Name))
		} else if err != nil {
			return nil, err
		}
	}
	for form := (reduced{set: set, digest: session.Digest}); ; {
		switch err := a.add(ctx, session, form.write); {
		case tooBig(err) && !form.short:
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

func tooBig(err error) bool { return program.Says(err, "too big") }

func failsSchema(err error) bool {
	return !program.LoggedOut(err) && program.Says(err, "schema", "additionalproperties", "additional propert", "validation")
}
