package report

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/trace/trace/attribution/stats"
	"github.com/trace/trace/cli/internal/view"
	"github.com/trace/trace/team"
)

// addVerification adds the verdicts of trace verify. The range passes only if each of its commits did.
func (b *builder) addVerification(commits []stats.Commit, result team.Result, err error) {
	unchecked := func(why string) {
		b.Verification = verification{State: "unchecked", Headline: "Not verified", Detail: why}
	}
	if errors.Is(err, team.ErrNoSigners) {
		unchecked("No key is trusted. Give --key, or list signers at the base of the range.")
		return
	} else if err != nil {
		unchecked("The check could not run. trace verify tells why.")
		return
	}
	verdicts := map[string]team.Commit{}
	for _, verdict := range result.Commits {
		verdicts[verdict.ID] = verdict
	}
	for i, c := range b.Commits {
		b.Commits[i].Status = string(verdicts[c.ID].Status)
	}
	tally := map[team.Status]int{}
	for _, c := range commits {
		tally[verdicts[c.ID].Status]++
	}
	switch all := count(len(commits), "commit"); {
	case tally[team.Failed] > 0:
		b.Verification = verification{
			State: "failed", Headline: "Verification failed", Detail: fmt.Sprintf("%s of %s did not pass.", view.Number(tally[team.Failed]), all),
			Failures: b.failures(commits, verdicts),
		}
	case len(commits) == 0:
		unchecked("The range has no commits.")
	case tally[""] > 0:
		unchecked("Only a range of the form BASE..TIP can be checked whole.")
	default:
		b.Verification = verification{State: "passed", Headline: "Verified", Detail: fmt.Sprintf("%s passed, %s signed.", all, view.Number(tally[team.Signed]))}
	}
}

func (b *builder) failures(commits []stats.Commit, verdicts map[string]team.Commit) (failed []commit) {
	for _, c := range slices.Backward(commits) {
		if verdicts[c.ID].Status != team.Failed {
			continue
		}
		shown := commit{ID: c.ID, Subject: b.clean.name(c.Subject), Author: b.clean.name(c.Author), Date: c.Time.UTC().Format(time.DateOnly)}
		for _, problem := range verdicts[c.ID].Problems {
			shown.Problems = append(shown.Problems, b.clean.whole(problem))
		}
		failed = append(failed, shown)
	}
	return failed
}
