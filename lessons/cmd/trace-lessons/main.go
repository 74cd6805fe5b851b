// Command trace-lessons stores, mines and serves lessons for coding agents.
package main

import (
	"context"
	"os"

	"github.com/trace/trace/lessons/command"
)

func main() {
	ctx := context.Background()
	host := command.Host{Name: "trace-lessons", Env: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	host.Dir, _ = os.Getwd() // a hook must answer also from a folder that was deleted
	self, err := os.Executable()
	if err == nil {
		host.Self = []string{self}
	}
	host.Redact = redactor{self: self, dir: host.Dir, env: host.Env}.texts
	os.Exit(command.Run(ctx, host, os.Args[1:]))
}
