package native_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/trace/trace/tracecore/native"
)

func TestTheMatcherSelectsAllButTheHarmlessTools(t *testing.T) {
	t.Parallel()
	harmless := native.Harmless{"Read", "BashOutput", "Web", "Wait"}
	matcher := regexp.MustCompile(harmless.Matcher())
	for tool, watched := range map[string]bool{
		"Read": false, "ReadResource": false, "BashOutput": false, "WebFetch": false, "Wait": false,
		"Bash": true, "Re": true, "Rename": true, "Write": true, "mcp__files__Read": true, "éditer": true,
	} {
		assert.Equal(t, watched, matcher.MatchString(tool), tool)
		assert.Equal(t, !watched, harmless.Has(tool), tool)
	}
}
