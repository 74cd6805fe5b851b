package intake

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/trace/trace/lessons/internal/lesson"
	"github.com/trace/trace/lessons/internal/text"
)

// Identify gives a new lesson its times, and an id and a slug unless it has usable ones.
func Identify(l *lesson.Lesson, now time.Time, taken func(name string) bool) {
	l.CreatedAt = now.UTC()
	l.UpdatedAt = now.UTC()
	if l.ID == "" || taken(l.ID) {
		l.ID = ulid.MustNew(ulid.Timestamp(now), rand.Reader).String()
	}
	for !lesson.SafeSlug(l.Slug) || taken(l.Slug) {
		var random [2]byte
		_, _ = rand.Read(random[:]) // it never fails
		l.Slug = slugStem(l.Summary) + "-" + hex.EncodeToString(random[:])
	}
}

func slugStem(summary string) string {
	kept := strings.Map(func(r rune) rune {
		if ('a' <= r && r <= 'z') || ('0' <= r && r <= '9') || strings.ContainsRune("- \t\n", r) {
			return r
		}
		return -1
	}, strings.ToLower(summary))
	// A leading hyphen would make the slug look like a flag.
	stem := strings.TrimLeft(strings.Join(strings.Fields(kept), "-"), "-")
	return cmp.Or(strings.TrimRight(text.First(stem, 40), "-"), "lesson")
}
