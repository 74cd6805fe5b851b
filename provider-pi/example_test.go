package pi_test

import (
	"fmt"

	pi "github.com/trace/trace/provider-pi"
)

func ExampleNew() {
	payload := `{"version":1,"event":"before-tool","session":"s1","home":"/work",
		"call":{"id":"c1","tool":"bash","input":{"command":"make test"}}}`
	event, err := pi.New().Decode([]byte(payload), nil)
	fmt.Println(event.Kind, event.Call.Kind, event.Call.Command, err)
	// Output: before-tool shell make test <nil>
}
