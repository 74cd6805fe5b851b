package collect

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/tracecore/agent"
	"github.com/trace/trace/tracecore/files"
	"github.com/trace/trace/tracecore/stream"
)

const maxSkills = 25

// usedSkill is all the uses of one folder.
type usedSkill struct {
	name, dir string
	first     time.Time
	counts    stream.SkillCounts
}

// countSkills returns the skills in the order of their first use. A use with no time counts from start.
func countSkills(uses []agent.SkillUse, start time.Time) []usedSkill {
	var skills []usedSkill
	for _, use := range uses {
		if use.Dir == "" {
			continue
		}
		dir := filepath.Clean(use.Dir)
		at := use.Time.UTC()
		if at.IsZero() {
			at = start
		}
		i := slices.IndexFunc(skills, func(skill usedSkill) bool { return skill.dir == dir })
		if i < 0 {
			i = len(skills)
			skills = append(skills, usedSkill{name: cmp.Or(use.Name, filepath.Base(dir)), dir: dir, first: at})
		}
		skill := &skills[i]
		if at.Before(skill.first) {
			skill.first = at
		}
		skill.counts.Source = cmp.Or(skill.counts.Source, use.Source)
		if use.ByUser {
			skill.counts.ByUser++
		} else {
			skill.counts.ByModel++
		}
		if use.InSubagent {
			skill.counts.InSubagents++
		}
	}
	slices.SortStableFunc(skills, func(a, b usedSkill) int { return cmp.Or(a.first.Compare(b.first), cmp.Compare(a.name, b.name)) })
	return skills
}

func (e *emitter) skills(read agent.Summary) error {
	skills := countSkills(read.Skills, startOf(e.session.State, read))
	if extra := len(skills) - maxSkills; extra > 0 {
		e.warn("A session keeps %d skills: %d more were left out.", maxSkills, extra)
		skills = skills[:maxSkills]
	}
	for _, skill := range skills {
		folder, err := e.skillAsItRan(skill)
		if err != nil {
			e.warn("The skill %q was left out: its %s could not be read.", skill.name, skillDefinition)
			continue
		}
		if err := e.skill(skill, folder); err != nil {
			return err
		}
	}
	return nil
}

func (e *emitter) skillAsItRan(skill usedSkill) (skillFolder, error) {
	const late = "The skill %q was first copied when the session was stored: it may differ from what ran."
	current, err := e.session.listSkill(skill.dir)
	if !e.recorded {
		if err == nil {
			e.warn(late, skill.name)
		}
		return current, err
	}
	stillThere := err == nil
	if err := e.session.snapshotSkill(skill.dir, atStore); err != nil {
		return skillFolder{}, err
	}
	snapshot, err := e.session.readSnapshot(skill.dir)
	if err != nil {
		return skillFolder{}, err
	}
	changedSinceUse := func(file skillFile) bool { return file.Modified.After(skill.first) }
	if snapshot.Taken == atStore {
		e.warn(late, skill.name)
	} else if snapshot.Taken == atTurnEnd && slices.ContainsFunc(snapshot.Files, changedSinceUse) {
		e.warn("The skill %q was written to between its first use and its copy: it may differ from what ran.", skill.name)
	}
	if stillThere && !sameSkill(snapshot, current) {
		e.warn("The skill %q changed after it was copied: the evidence holds the first copy.", skill.name)
	}
	return snapshot, nil
}

func sameSkill(a, b skillFolder) bool {
	return slices.EqualFunc(a.Files, b.Files, func(x, y skillFile) bool {
		if x.Path != y.Path || x.Size != y.Size || x.Executable != y.Executable {
			return false
		}
		first, _ := a.read(x)
		second, _ := b.read(y)
		return bytes.Equal(first, second)
	})
}

func (f skillFolder) read(file skillFile) ([]byte, error) {
	return files.ReadLimited(filepath.Join(f.dir, file.Path), maxFile)
}

// skill writes one record for each file, so that no line grows with the folder.
func (e *emitter) skill(skill usedSkill, folder skillFolder) error {
	if folder.DefinitionOnly {
		e.warn("The folder of the skill %q is too large, unreadable or more than a skill: only its %s is stored.", skill.name, skillDefinition)
	}
	skill.counts.Source = cmp.Or(skill.counts.Source, e.session.skillSource(skill.dir))
	skill.counts.DefinitionOnly = folder.DefinitionOnly
	material := stream.Material{ID: e.nextID(), Kind: kindSkill, Title: skill.name, CapturedAt: skill.first, Skill: &skill.counts}
	for _, file := range folder.Files {
		data, err := folder.read(file)
		if err != nil {
			e.warn("The file %q of the skill %q could not be read.", file.Path, skill.name)
			continue
		}
		stored := e.materialFile(file.Path, data)
		stored.Executable = file.Executable
		material.Files = []stream.MaterialFile{stored}
		if err := e.out.Write(stream.MaterialType, material); err != nil {
			return err
		}
	}
	return nil
}

func (s Session) skillSource(dir string) string {
	under := func(root string) (string, bool) {
		if root == "" {
			return "", false
		}
		return files.Within(files.Resolve(root), files.ResolveEntry(dir))
	}
	home := s.Workspace.Env.Home()
	for _, root := range []string{s.Workspace.Root, s.Workspace.Primary, s.State.Home} {
		if _, ok := under(root); ok && !holdsHome(root, home) {
			return "project"
		}
	}
	rel, ok := under(home)
	switch {
	case ok && slices.Contains(strings.Split(rel, "/"), "plugins"):
		return "plugin"
	case ok:
		return "user"
	}
	return "unknown"
}
