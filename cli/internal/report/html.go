package report

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"

	"github.com/trace/trace/attribution/stats"
	"github.com/trace/trace/cli/internal/view"
	"github.com/trace/trace/tracecore"
)

//go:embed page
var assets embed.FS

const momentLayout = "2006-01-02 15:04 UTC"

// barChart is one of the overview's charts of groups.
type barChart struct {
	Title  string
	Groups []stats.Group
	Full   int
	// OfAI is set where all lines are AI, so that cost says more than the share.
	OfAI bool
}

func renderHTML(r *report) (io.Reader, error) {
	page, err := template.New("page.html").Funcs(template.FuncMap{
		"number": view.Number[int], "tokens": view.Number[int64], "percent": view.Percent, "count": count, "cost": cost,
		"headline": view.Headline, "grounds": view.Grounds,
		"stack":  stack,
		"sum":    func(a, b int64) int64 { return a + b },
		"pc":     func(value float64) string { return fmt.Sprintf("%.2f%%", value) },
		"moment": func(at time.Time) string { return at.UTC().Format(momentLayout) },
		"bars": func(title string, groups []stats.Group, ofAI bool) barChart {
			return barChart{title, groups, largest(groups), ofAI}
		},
	}).ParseFS(assets, "page/*.html")
	if err != nil {
		return nil, err
	}
	style, err := join("theme.css", "overview.css", "explorer.css", "text.css")
	if err != nil {
		return nil, err
	}
	libraries, err := join("lib/marked.min.js", "lib/prism.min.js")
	if err != nil {
		return nil, err
	}
	script, err := join("data.js", "dom.js", "syntax.js", "markdown.js", "conversation.js", "sessions.js", "why.js",
		"source.js", "files.js", "address.js", "navigation.js", "main.js")
	if err != nil {
		return nil, err
	}
	// Marshal escapes angle brackets, so no text can end the element that holds it.
	data, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	var frame bytes.Buffer
	err = page.Execute(&frame, map[string]any{
		"R": r, "Version": tracecore.Version(), "Style": template.CSS(style), "Script": template.JS(script),
		"Libraries": template.JS(libraries),
		"Policy": "default-src 'none'; img-src data:; style-src " + hash(style) + "; script-src " + hash(libraries) + " " + hash(script) +
			"; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
	})
	if err != nil {
		return nil, err
	}
	// The template would copy the data several times. It escapes all other text, so this tag is its own.
	const dataTag = `<script id="data" type="application/json">`
	before, after, _ := bytes.Cut(frame.Bytes(), []byte(dataTag))
	return io.MultiReader(bytes.NewReader(before), strings.NewReader(dataTag), bytes.NewReader(data), bytes.NewReader(after)), nil
}

func join(names ...string) (string, error) {
	var all strings.Builder
	for _, name := range names {
		data, err := assets.ReadFile("page/" + name)
		if err != nil {
			return "", err
		}
		all.Write(data)
	}
	// A browser hashes the text after it has dropped the carriage returns of a Windows checkout.
	return strings.ReplaceAll(all.String(), "\r", ""), nil
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
