module github.com/trace/trace/team

go 1.26.0

require (
	github.com/bmatcuk/doublestar/v4 v4.10.7
	github.com/trace/trace/attribution v0.1.0
	github.com/trace/trace/evidence v0.1.0
	github.com/trace/trace/tracecore v0.1.0
	github.com/stretchr/testify v1.12.1
	go.yaml.in/yaml/v3 v3.0.6
)

require (
	github.com/gofrs/flock v0.13.2 // indirect
	github.com/in-toto/attestation v1.2.0 // indirect
	github.com/in-toto/in-toto-golang v0.11.0 // indirect
	github.com/klauspost/compress v1.21.0 // indirect
	github.com/secure-systems-lab/go-securesystemslib v0.11.1 // indirect
	github.com/shibumi/go-pathspec v1.3.0 // indirect
	github.com/tidwall/gjson v1.21.0 // indirect
	github.com/tidwall/match v1.1.1 // indirect
	github.com/tidwall/pretty v1.3.0 // indirect
	github.com/youmark/pkcs8 v0.0.0-20240726163527-a2c0da244d78 // indirect
	golang.org/x/crypto v0.62.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
	google.golang.org/protobuf v1.36.12 // indirect
)

replace github.com/trace/trace/attribution => ../attribution

replace github.com/trace/trace/evidence => ../evidence

replace github.com/trace/trace/tracecore => ../tracecore
