module github.com/trace/trace/provider-codex

go 1.26.0

require github.com/trace/trace/tracecore v0.1.0

replace github.com/trace/trace/tracecore => ../tracecore
