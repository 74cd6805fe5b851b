module github.com/trace/trace/redact

go 1.26.0
