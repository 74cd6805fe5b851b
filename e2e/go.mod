module github.com/trace/trace/e2e

go 1.26.0

require github.com/stretchr/testify v1.12.1

require (
	github.com/rogpeppe/go-internal v1.16.0 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
)
