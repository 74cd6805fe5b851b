module github.com/trace/trace/provider-codex

go 1.26.0

require (
	github.com/klauspost/compress v1.21.0
	github.com/pelletier/go-toml/v2 v2.4.3
	github.com/trace/trace/tracecore v0.1.0
	github.com/stretchr/testify v1.12.1
	github.com/tidwall/gjson v1.21.0
)

require (
	github.com/gofrs/flock v0.13.2 // indirect
	github.com/santhosh-tekuri/jsonschema/v6 v6.0.3 // indirect
	github.com/tailscale/hujson v0.0.0-20260727124030-b80ff77dac4f // indirect
	github.com/tidwall/match v1.1.1 // indirect
	github.com/tidwall/pretty v1.3.0 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
	golang.org/x/sys v0.49.0 // indirect
	golang.org/x/text v0.14.0 // indirect
)

replace github.com/trace/trace/tracecore => ../tracecore
