package opencode_test

import (
	"fmt"

	opencode "github.com/trace/trace/provider-opencode"
	"github.com/trace/trace/tracecore/agent"
)

func ExampleNew() {
	text, ok := opencode.New().(agent.Unwrapper).Unwrap("Read file notes.txt, lines 1-2\n1: alpha\n2: beta")
	fmt.Printf("%q %t\n", text, ok)
	// Output: "alpha\nbeta\n" true
}
