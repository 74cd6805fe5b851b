package index

import (
	"io/fs"
	"syscall"
	"time"
)

// changed returns the time of a file's last change, which no program can set back.
func changed(info fs.FileInfo) time.Time {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return time.Unix(stat.Ctim.Unix())
	}
	return info.ModTime()
}
