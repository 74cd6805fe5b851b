//go:build unix

package redact_test

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/trace/trace/redact"
)

const corpusSize = 10 << 20

// toolResults returns 10 MB of Go's own source, a file a string, with a token in every tenth.
func toolResults(b *testing.B) []string {
	b.Helper()
	root, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(b, err)
	var results []string
	size := 0
	for _, dir := range []string{"net", "go", "encoding", "crypto/tls", "database", "cmd/go"} {
		require.NoError(b, filepath.WalkDir(filepath.Join(strings.TrimSpace(string(root)), "src", dir), func(path string, d fs.DirEntry, err error) error {
			if err != nil || size >= corpusSize || d.IsDir() || filepath.Ext(path) != ".go" {
				return err
			}
			data, err := os.ReadFile(path)
			if len(results)%10 == 0 {
				data = append(data, githubToken(path)...)
			}
			results, size = append(results, string(data)), size+len(data)
			return err
		}))
	}
	require.GreaterOrEqual(b, size, corpusSize)
	return results
}

func asEntries(results []string) string {
	var entries strings.Builder
	for _, result := range results {
		entries.WriteString(entry(object{"type": "tool_result", "content": result}))
	}
	return entries.String()
}

// cpu returns the seconds of CPU time that work takes, on all cores.
func cpu(b *testing.B, work func()) float64 {
	b.Helper()
	used := func() time.Duration {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	runtime.GC()
	before := used()
	work()
	return (used() - before).Seconds()
}

func cpuOfCopy(b *testing.B, input io.Reader, cacheFile string) float64 {
	b.Helper()
	return cpu(b, func() {
		_, err := newRedactor(b).Copy(io.Discard, input, redact.CopyOptions{CacheFile: cacheFile})
		require.NoError(b, err)
	})
}

// We read, parse, spool and write a whole stream, while the stock detector gets the decoded strings.
func BenchmarkAgainstStock(b *testing.B) {
	results := toolResults(b)
	input := stream(asEntries(results))
	stock, err := stockDetector()
	require.NoError(b, err)
	var ours, theirs float64
	for b.Loop() {
		ours += cpuOfCopy(b, strings.NewReader(input), "")
		theirs += cpu(b, func() {
			for _, result := range results {
				stock.DetectString(result)
			}
		})
	}
	b.ReportMetric(ours/theirs, "of-stock")
	b.ReportMetric(float64(b.N)*corpusSize/1e6/ours, "MB/cpu-s")
}

func BenchmarkOneLongLine(b *testing.B) {
	results := toolResults(b)
	source := strings.Join(results, "")
	for _, c := range []struct{ name, text string }{
		{"source", source},
		{"minified", strings.ReplaceAll(source, "\n", " ")},
		{"base64", fake("blob", alnum+"+/", corpusSize)},
	} {
		b.Run(c.name, func(b *testing.B) {
			var one, many float64
			for b.Loop() {
				one += cpuOfCopy(b, strings.NewReader(stream(entry(c.text))), "")
				many += cpuOfCopy(b, strings.NewReader(stream(asEntries(results))), "")
			}
			b.ReportMetric(one/many, "of-many-lines")
		})
	}
}

// repeated returns a stream with the entries many times over, without holding it.
func repeated(entries string, times int, last string) io.Reader {
	parts := []io.Reader{strings.NewReader(streamHeader)}
	for range times {
		parts = append(parts, strings.NewReader(entries))
	}
	return io.MultiReader(append(parts, strings.NewReader(last+`{"type":"end"}`))...)
}

func BenchmarkOneMoreTurn(b *testing.B) {
	entries := asEntries(toolResults(b))
	var first, second float64
	for b.Loop() {
		path := filepath.Join(b.TempDir(), "cache")
		first += cpuOfCopy(b, repeated(entries, 10, ""), path)
		second += cpuOfCopy(b, repeated(entries, 10, entry(fmt.Sprint("new: ", awsKey()))), path)
	}
	b.ReportMetric(second/first, "of-first-run")
}

// The figure is how far the memory of the process rises above what it held before.
func BenchmarkMemoryFor300MB(b *testing.B) {
	entries := asEntries(toolResults(b))
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	held := func() float64 {
		metrics.Read(samples)
		return float64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
	}
	var peak float64
	for b.Loop() {
		debug.FreeOSMemory()
		before, done := held(), make(chan error, 1)
		r, path := newRedactor(b), filepath.Join(b.TempDir(), "cache")
		go func() {
			_, err := r.Copy(io.Discard, repeated(entries, 28, ""), redact.CopyOptions{CacheFile: path})
			done <- err
		}()
		for ; len(done) == 0; time.Sleep(5 * time.Millisecond) {
			peak = max(peak, held()-before)
		}
		require.NoError(b, <-done)
	}
	b.ReportMetric(peak/1e6, "peak-MB")
}
