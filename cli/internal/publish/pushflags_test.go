package publish

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIsDryRun(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]bool{
		"": false, "git push": false, "git push origin -n": true, "git push -fnu": true, "git -C x push --dry": true,
		"git push --no-verify": false, "git push -o -n": false, "git push -onotify": false, "git push --push-option -n": false,
		"git push -n --no-dry-run": false, "git push -- -n": false, "git push --delete x": false,
	} {
		assert.Equal(t, want, parsePushFlags(strings.Fields(line)).dryRun, line)
	}
}

func TestTheLastOfQuietAndVerboseWins(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]bool{
		"git push -q": true, "git push origin --qui": true, "git push -uq origin x": true, "git push -v -q": true,
		"git push": false, "git push -qv": false, "git push --quiet --no-quiet": false, "git push -o -q": false, "git push -- -q": false,
	} {
		assert.Equal(t, want, parsePushFlags(strings.Fields(line)).quiet, line)
	}
}
