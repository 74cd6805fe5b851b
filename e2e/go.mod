module github.com/trace/trace/e2e

go 1.26.0
