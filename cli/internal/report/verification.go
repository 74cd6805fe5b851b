package report

import (
	"errors"
	"fmt"

	"github.com/trace/trace/attribution/stats"
	"github.com/trace/trace/cli/internal/view"
	"github.com/trace/trace/team"
)

// addVerification adds the verdicts of trace verify. The range passes only if each of its commits did.
func (b *builder) addVerification(commits []stats.Commit, result team.Result, err error) {
	const mostProblems = 5
	unchecked := func(why string) { b.Verification = verification{"unchecked", "Not verified", why} }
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
		verdict := verdicts[c.ID]
		b.Commits[i].Status = string(verdict.Status)
		for _, problem := range first(b, verdict.Problems, mostProblems, "problems of a commit are named") {
			b.Commits[i].Problems = append(b.Commits[i].Problems, b.clean.name(problem))
		}
	}
	tally := map[team.Status]int{}
	for _, c := range commits {
		tally[verdicts[c.ID].Status]++
	}
	switch all := count(len(commits), "commit"); {
	case tally[team.Failed] > 0:
		b.Verification = verification{"failed", "Verification failed", fmt.Sprintf("%s of %s did not pass.", view.Number(tally[team.Failed]), all)}
	case len(commits) == 0:
		unchecked("The range has no commits.")
	case tally[""] > 0:
		unchecked("Only a range of the form BASE..TIP can be checked whole.")
	default:
		b.Verification = verification{"passed", "Verified", fmt.Sprintf("%s passed, %s signed.", all, view.Number(tally[team.Signed]))}
	}
}
