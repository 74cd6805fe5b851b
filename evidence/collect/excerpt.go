package collect

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/trace/trace/tracecore/agent"
)

// span is a range of bytes of one source.
type span struct {
	source     agent.Source
	start, end int64
}

// summarize reads a transcript for its summary alone.
func summarize(ctx context.Context, provider agent.Provider, transcript agent.Transcript) (agent.Summary, error) {
	return provider.Read(ctx, transcript, func(agent.Entry) error { return nil })
}

// summarizeSpans lets a provider read parts of a transcript, as files in
// scratch. Each part keeps its file's first line, where formats put a header.
func summarizeSpans(ctx context.Context, provider agent.Provider, session agent.Session, spans []span, scratch string) (agent.Summary, error) {
	excerpt := agent.Transcript{Session: session}
	for _, part := range spans {
		path := filepath.Join(scratch, part.source.Name)
		header, err := firstLineLength(part.source.Path, part.start)
		if err == nil {
			err = errors.Join(appendRange(path, part.source.Path, 0, header, time.Time{}),
				appendRange(path, part.source.Path, part.start, part.end, time.Time{}))
		}
		if err != nil {
			return agent.Summary{}, err
		}
		excerpt.Sources = append(excerpt.Sources, agent.Source{Name: part.source.Name, Path: path})
	}
	return summarize(ctx, provider, excerpt)
}

// firstLineLength is 0 for a line that does not end before limit, or is too long for a header.
func firstLineLength(path string, limit int64) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	line, err := bufio.NewReader(io.LimitReader(file, min(limit, 256<<10))).ReadBytes('\n')
	if errors.Is(err, io.EOF) {
		return 0, nil
	}
	return int64(len(line)), err
}
