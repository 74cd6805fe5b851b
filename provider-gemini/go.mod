module github.com/trace/trace/provider-gemini

go 1.26.0

require (
	github.com/trace/trace/tracecore v0.1.0
	github.com/tidwall/gjson v1.21.0
)

require (
	github.com/gofrs/flock v0.13.2 // indirect
	github.com/tailscale/hujson v0.0.0-20260727124030-b80ff77dac4f // indirect
	github.com/tidwall/match v1.1.1 // indirect
	github.com/tidwall/pretty v1.3.0 // indirect
	golang.org/x/sys v0.49.0 // indirect
)

replace github.com/trace/trace/tracecore => ../tracecore
