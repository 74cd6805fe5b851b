package view

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/trace/trace/cli/internal/console"
	"github.com/trace/trace/tracecore/git"
)

// SinceFlag defines --since. The function that it returns gives the time, which is zero without the flag.
func SinceFlag(flags *pflag.FlagSet, counted string) func(context.Context, console.Console) (time.Time, error) {
	text := flags.String("since", "", "count only "+counted+" from `WHEN` on: 2026-03-01, yesterday, \"2 weeks ago\"")
	return func(ctx context.Context, c console.Console) (time.Time, error) {
		if !flags.Changed("since") {
			return time.Time{}, nil
		}
		return parseSince(ctx, c, strings.TrimSpace(*text))
	}
}

// parseSince lets git read a date. A day without a time starts at its midnight, where git would take the present hour.
func parseSince(ctx context.Context, c console.Console, text string) (time.Time, error) {
	now := c.Now()
	midnight := func(t time.Time) time.Time {
		return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, now.Location())
	}
	for _, layout := range []string{time.DateOnly, "20060102", "2006-01", "2006"} {
		if day, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return day, nil
		}
	}
	if strings.EqualFold(text, "today") {
		return midnight(now), nil
	}
	// This is the one way to git's reader of dates that needs no repository, and that refuses nonsense.
	runner := git.Runner{Dir: c.Dir, Env: git.Detached(c.Env)}
	out, err := runner.Line(ctx, "-c", "trace.since="+text, "config", "--type=expiry-date", "trace.since")
	seconds, parseErr := strconv.ParseInt(out, 10, 64)
	// Git takes "7d" for the seventh of this month, and 2026-13-45 for some other day.
	misread := regexp.MustCompile(`^(\d{1,8} ?[a-zA-Z]?|\d{4}-\d\d-\d\d)$`).MatchString(text)
	if err != nil || parseErr != nil || seconds <= 0 || misread {
		return time.Time{}, console.Usagef(`--since %q is not a date: write 2026-03-01, yesterday or "2 weeks ago"`, text)
	}
	at := time.Unix(seconds, 0).In(now.Location())
	hasTime := regexp.MustCompile(`(?i):|@|\d{9}|ago|hour|min|sec|\bdays?\b|week|month|year|noon|tea|\d ?[ap]m`).MatchString(text)
	if hasTime {
		return at, nil
	}
	return midnight(at), nil
}
