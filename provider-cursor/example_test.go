package cursor_test

import (
	"fmt"

	cursor "github.com/trace/trace/provider-cursor"
	"github.com/trace/trace/tracecore/agent"
)

func ExampleNew() {
	reply := cursor.New().Encode(agent.Event{Kind: agent.Prompt}, agent.Reply{Context: "Run the tests."})
	fmt.Println(string(reply))
	// Output: {"additional_context":"Run the tests."}
}
