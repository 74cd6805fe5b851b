package publish

import (
	"slices"
	"strings"
)

// pushFlags is what git's command line says and its hook is not told.
type pushFlags struct {
	dryRun, quiet bool
}

// parsePushFlags reads git's command line. Git takes any unambiguous start of a long option, and short ones in a cluster.
func parsePushFlags(args []string) pushFlags {
	starts := func(option, arg, shortest string) bool {
		return strings.HasPrefix(option, arg) && len(arg) >= len(shortest)
	}
	var flags pushFlags
	push := slices.Index(args, "push")
	if push < 0 {
		return flags
	}
	for i := push + 1; i < len(args) && args[i] != "--"; i++ {
		switch arg := args[i]; {
		case starts("--dry-run", arg, "--dr"):
			flags.dryRun = true
		case starts("--no-dry-run", arg, "--no-dr"):
			flags.dryRun = false
		case starts("--quiet", arg, "--q"):
			flags.quiet = true
		case starts("--no-quiet", arg, "--no-q"), starts("--verbose", arg, "--verb"):
			flags.quiet = false
		case arg == "--push-option":
			i++
		case strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--"):
			letters, value, takesValue := strings.Cut(arg, "o")
			flags.dryRun = flags.dryRun || strings.Contains(letters, "n")
			if last := strings.LastIndexAny(letters, "qv"); last >= 0 {
				flags.quiet = letters[last] == 'q'
			}
			if takesValue && value == "" {
				i++
			}
		}
	}
	return flags
}
