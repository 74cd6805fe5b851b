package native

import (
	"bytes"
	"os"
	"slices"

	"github.com/tidwall/gjson"
)

const latestWindow = 64 << 10

// Latest returns the newest value that pick finds in the last few kilobytes of
// a JSON Lines file, or "". It is quick enough for a hook.
func Latest(path string, pick func(record gjson.Result) string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	tail := make([]byte, min(info.Size(), latestWindow))
	n, _ := file.ReadAt(tail, info.Size()-int64(len(tail)))
	for _, line := range slices.Backward(bytes.Split(tail[:n], []byte("\n"))) {
		record, _ := Parse(line)
		value := pick(record)
		if value != "" {
			return value
		}
	}
	return ""
}

// FirstOf returns the first record of a JSON Lines file, or an empty one.
func FirstOf(path string) gjson.Result {
	file, err := os.Open(path)
	if err != nil {
		return gjson.Result{}
	}
	defer file.Close()
	return First(file)
}
