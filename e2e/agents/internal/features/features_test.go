package features

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	head = "| Feature | A | B |\n|---|---|---|\n"
	page = head + "| **Speed.** It is fast. | Yes (replay) | No[^slow] |\n\n| Other | Table |\n|---|---|\n| x | y |\n\n[^slow]: B is slow.\n"
)

func TestParse(t *testing.T) {
	t.Parallel()
	rows, err := Parse(page)

	require.NoError(t, err)
	assert.Equal(t, []Row{{Name: "Speed", Cells: map[string]Cell{
		"A": {Verdict: "Yes", Replayed: true},
		"B": {Verdict: "No", Reason: "B is slow."},
	}}}, rows)
}

func TestParseRefuses(t *testing.T) {
	t.Parallel()
	for row, message := range map[string]string{
		"| **Speed.** | Yes | Partial |":    "needs a footnote",
		"| **Speed.** | Yes | Yes[^gone] |": "needs a footnote",
		"| **Speed.** | Yes | Mostly |":     "is not Yes",
		"| **Speed.** | Yes |":              "2 cells",
		"| Speed | Yes | Yes |":             "**Name.**",
	} {
		_, err := Parse(head + row)
		assert.ErrorContains(t, err, "line 3", row)
		assert.ErrorContains(t, err, message, row)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(page)
	f.Fuzz(func(t *testing.T, text string) {
		rows, _ := Parse(text)
		for _, row := range rows {
			for _, cell := range row.Cells {
				assert.True(t, cell.Verdict == "Yes" || cell.Reason != "")
			}
		}
	})
}
