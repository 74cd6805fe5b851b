package manifest

import (
	"strings"

	"github.com/trace/trace/lessons/internal/lesson"
)

// Earlier releases spelled out, in the pattern of a sentence or a mined lesson, where its command starts or ends.
const (
	formerStart   = `(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*`
	formerFlagGap = `(?:\s[^;&|\n]*)?\s`
)

// upgradeTarget gives such a lesson the shell target, on which its pattern holds too, and sees behind wrappers.
func (e *Entry) upgradeTarget() {
	if e.Target != lesson.Executable || len(e.Commands) != 1 {
		return
	}
	source := e.Commands[0].Source
	if strings.HasPrefix(source, formerStart) || strings.Contains(source, formerFlagGap) {
		e.Target = lesson.Shell
	}
}
