package publish

import (
	"slices"
	"strings"
)

// isDryRun reads git's command line. Git takes any unambiguous start of a long option, and short ones in a cluster.
func isDryRun(args []string) bool {
	starts := func(option, arg, shortest string) bool {
		return strings.HasPrefix(option, arg) && len(arg) >= len(shortest)
	}
	push := slices.Index(args, "push")
	if push < 0 {
		return false
	}
	dry := false
	for i := push + 1; i < len(args) && args[i] != "--"; i++ {
		switch arg := args[i]; {
		case starts("--dry-run", arg, "--dr"):
			dry = true
		case starts("--no-dry-run", arg, "--no-dr"):
			dry = false
		case arg == "--push-option":
			i++
		case strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--"):
			flags, value, takesValue := strings.Cut(arg, "o")
			dry = dry || strings.Contains(flags, "n")
			if takesValue && value == "" {
				i++
			}
		}
	}
	return dry
}
