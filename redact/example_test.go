package redact_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/trace/trace/redact"
)

func Example() {
	redactor, err := redact.New(redact.Options{})
	if err != nil {
		log.Fatal(err)
	}
	password := "hunter2"
	clean, findings := redactor.String("psql postgres://app:" + password + "@db/app")
	fmt.Println(clean)
	fmt.Printf("%+v\n", findings)
	// Output:
	// psql postgres://app:[CHAINLOOP_TRACE_REDACTED:url-password]@db/app
	// [{Rule:url-password Line:1 Start:20 End:27}]
}

func ExampleRedactor_Copy() {
	redactor, err := redact.New(redact.Options{})
	if err != nil {
		log.Fatal(err)
	}
	input := fmt.Sprintf(`{"user": "app", "password": %q}`+"\n", "hunter2")
	summary, err := redactor.Copy(os.Stdout, strings.NewReader(input), redact.CopyOptions{Format: redact.JSONLines})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Count, summary.Rules)
	// Output:
	// {"user": "app", "password": "[CHAINLOOP_TRACE_REDACTED:password]"}
	// 1 [password]
}
