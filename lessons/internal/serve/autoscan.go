package serve

import (
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/trace/trace/lessons/internal/settings"
	"github.com/trace/trace/tracecore/files"
)

// startScan starts the scan command when one is due, and does not wait for it.
func (s server) startScan() error {
	hours := settings.Number(s.Env, "LESSONS_AUTO_SCAN_INTERVAL_HOURS", 24.0)
	if len(s.Scan) == 0 || s.StateDir == "" || s.paths.Data == "" || hours == 0 {
		return nil
	}
	marker := settings.Under(s.StateDir, "last-auto-scan")
	if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()).Hours() < hours {
		return nil
	}
	if err := files.WriteAtomic(marker, nil, files.PrivateFile); err != nil {
		return err
	}
	scan := exec.Command(s.Scan[0], s.Scan[1:]...)
	scan.Dir = s.Root
	scan.Env = append([]string{}, s.Env...)
	detach(scan)
	if err := scan.Start(); err != nil {
		return fmt.Errorf("starting the scan for lessons: %w", err)
	}
	return scan.Process.Release()
}
