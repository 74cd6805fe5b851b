// Package cost measures processes for the benchmarks, which report ratios
// because those hold on any machine.
package cost

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// CPU runs a command that must succeed, and returns the CPU time of its whole process tree.
func CPU(b testing.TB, cmd *exec.Cmd) time.Duration {
	b.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		b.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// Ratio takes both measures in turn, so that both meet the same load, and
// returns the ratio of their medians. A first round warms the caches.
func Ratio(b testing.TB, rounds int, subject, baseline func() time.Duration) float64 {
	var subjects, baselines []time.Duration
	for range rounds + 1 {
		subjects = append(subjects, subject())
		baselines = append(baselines, baseline())
	}
	b.Logf("%v against %v", Median(subjects[1:]), Median(baselines[1:]))
	return float64(Median(subjects[1:])) / float64(Median(baselines[1:]))
}

// Median returns the middle value.
func Median(values []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// Report gives a figure as the benchmark's metric, and fails it above the limit.
func Report(b *testing.B, figure, limit float64, unit string) {
	b.Helper()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(figure, unit)
	if figure > limit {
		b.Errorf("%.2f %s is above the limit of %.2f", figure, unit, limit)
	}
}

// Install builds a package the way make install does, and returns the program.
func Install(b testing.TB, pkg string) string {
	b.Helper()
	linked := filepath.Join(b.TempDir(), "linked")
	installed := filepath.Join(b.TempDir(), "installed")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", linked, pkg)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	CPU(b, build)
	CPU(b, exec.Command("cp", linked, installed))
	return installed
}

// EmptyProgram returns the measure of a Go program that does nothing.
func EmptyProgram(b testing.TB) func() time.Duration {
	b.Helper()
	source := filepath.Join(b.TempDir(), "main.go")
	if err := os.WriteFile(source, []byte("package main\n\nfunc main() {}\n"), 0o644); err != nil {
		b.Fatal(err)
	}
	empty := Install(b, source)
	return func() time.Duration { return CPU(b, exec.Command(empty)) }
}
