package team

import (
	"context"
	"fmt"
	"slices"

	"github.com/trace/trace/attribution"
	"github.com/trace/trace/attribution/record"
)

// breaches lists what a commit's lines do against the policy, and what is wrong with their evidence.
func (g *gate) breaches(ctx context.Context, commit attribution.Commit, added []run) []Finding {
	intoNoAI, err := g.movedLines(ctx, commit, g.policy.NoAI)
	if err != nil {
		return []Finding{failure("", "%v", err)}
	}
	intoHuman, err := g.movedLines(ctx, commit, g.policy.RequireHuman)
	if err != nil {
		return []Finding{failure("", "%v", err)}
	}
	changed := slices.Concat(added, removedLines(commit.Record))
	return slices.Concat(
		g.policy.checkNames(commit.ID, changed),
		firstOfEachFile(slices.Concat(added, intoNoAI), func(r run) Finding { return g.policy.checkNoAI(commit.ID, r) }),
		firstOfEachFile(added, func(r run) Finding {
			return g.policy.checkHuman(r, "if a person wrote it, a signer can run "+vouchHint("human", commit.ID))
		}),
		firstOfEachFile(intoHuman, func(r run) Finding { return g.policy.checkHuman(r, movedRemedy) }),
		g.checkSessions(ctx, commit.ID, changed),
	)
}

const movedRemedy = "it was moved here; if a person wrote it, a signer can run trace vouch --as human on the commit that trace blame names"

func removedLines(r record.Record) (runs []run) {
	for _, file := range r.Files {
		for _, span := range file.Removed {
			if span.Kind == record.AI {
				runs = append(runs, run{path: file.Path, word: word{owner: span.Owner, given: true}})
			}
		}
	}
	return runs
}

// firstOfEachFile keeps, of a rule's findings, one of each level for a file. A rule gives the zero finding for lines that pass.
func firstOfEachFile(runs []run, rule func(run) Finding) (findings []Finding) {
	seen := map[Finding]bool{}
	for _, r := range runs {
		finding := rule(r).at(r)
		key := Finding{Level: finding.Level, Path: r.path}
		if finding.Level != "" && !seen[key] {
			seen[key] = true
			findings = append(findings, finding)
		}
	}
	return findings
}

// checkNames applies agents and models, also to a call that only may have written a line.
func (p Policy) checkNames(commit string, runs []run) (findings []Finding) {
	for _, r := range runs {
		call, possible := r.owner.PossibleAI()
		if !possible {
			continue
		}
		certain := r.owner.Kind == record.AI
		remedy := rewriteHint
		doubt := ""
		if !certain {
			remedy = "if a person wrote it, a signer can run " + vouchHint("human", commit)
			doubt = fmt.Sprintf(", which may have written %s", r)
		}
		if !allows(p.Agents, call.Agent) && (certain || call.Agent != "") {
			findings = append(findings, failure(remedy, "the policy does not allow the agent %q%s", call.Agent, doubt).at(r))
		}
		if call.Session == attribution.VouchedSession && call.Model == "" {
			remedy = "name the model with " + vouchHint("ai:"+call.Agent+" --model MODEL", commit)
		}
		if !allows(p.Models, call.Model) && (certain || call.Model != "") {
			findings = append(findings, failure(remedy, "the policy does not allow the model %q%s", call.Model, doubt).at(r))
		}
	}
	return findings
}

func (p Policy) checkNoAI(commit string, r run) Finding {
	if !paths(p.NoAI).hold(r.path) || r.owner.Kind == record.Human {
		return Finding{}
	}
	_, possible := r.owner.PossibleAI()
	vouch := "if a person wrote it, a signer can run " + vouchHint("human", commit)
	switch {
	case r.hidden != "":
		return failure(vouch, "the policy bars AI lines from %s, whose owners cannot be told: it is %s", r.path, r.hidden)
	case r.owner.Kind == record.AI:
		return failure(rewriteHint, "the policy bars AI lines from %s, and line %d is one", r.path, r.start)
	case possible:
		return failure(vouch, "the policy bars AI lines from %s, and an agent's call may have written line %d", r.path, r.start)
	}
	return warning("the policy bars AI lines from %s, and line %d passes though its owner is unknown; requireHuman would refuse it", r.path, r.start)
}

func (p Policy) checkHuman(r run, remedyIfUnknown string) Finding {
	switch {
	case !paths(p.RequireHuman).hold(r.path), r.owner.Kind == record.Human:
		return Finding{}
	case r.owner.Kind == record.AI:
		return failure(rewriteHint, "the policy requires human lines, and %s is an agent's", r)
	}
	return failure(remedyIfUnknown, "the policy requires human lines, and the owner of %s is unknown", r)
}
