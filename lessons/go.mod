module github.com/trace/trace/lessons

go 1.26.0

require (
	github.com/oklog/ulid/v2 v2.1.2
	github.com/trace/trace/tracecore v0.1.0
	github.com/spf13/pflag v1.1.0
	github.com/stretchr/testify v1.12.1
	github.com/tidwall/gjson v1.21.0
	go.yaml.in/yaml/v3 v3.0.6
	golang.org/x/term v0.49.0
)

require (
	github.com/gofrs/flock v0.13.2 // indirect
	github.com/tidwall/match v1.1.1 // indirect
	github.com/tidwall/pretty v1.3.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.14.0 // indirect
	mvdan.cc/sh/v3 v3.14.1 // indirect
)

replace github.com/trace/trace/tracecore => ../tracecore
