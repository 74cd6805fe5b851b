package native

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Without returns a record without the members at the dotted paths, such as a second copy of a file.
func Without(record gjson.Result, paths ...string) []byte {
	if !record.IsObject() || len(paths) == 0 {
		return []byte(record.Raw)
	}
	out := []byte("{")
	for key, value := range record.ForEach {
		below, dropped := pathsBelow(key.Str, paths)
		if dropped {
			continue
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(out, key.Raw+":"...)
		out = append(out, Without(value, below...)...)
	}
	return append(out, '}')
}

func pathsBelow(name string, paths []string) (below []string, named bool) {
	for _, path := range paths {
		first, rest, nested := strings.Cut(path, ".")
		if first == name && !nested {
			return nil, true
		}
		if first == name {
			below = append(below, rest)
		}
	}
	return below, false
}
