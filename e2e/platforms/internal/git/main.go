// Command git is the git.exe of the tests under Wine: see package relay.
package main

import (
	"encoding/gob"
	"io"
	"log"
	"net"
	"os"

	"github.com/trace/trace/e2e/platforms/internal/relay"
)

func main() {
	connection, err := net.Dial("tcp", os.Getenv(relay.AddressVariable))
	if err != nil {
		log.Fatal(err)
	}
	dir, _ := os.Getwd()
	sender := relay.NewSender(connection)
	if err := sender.Send(relay.Request{Key: os.Getenv(relay.KeyVariable), Dir: dir, Args: os.Args[1:], Env: os.Environ()}); err != nil {
		log.Fatal(err)
	}
	go func() {
		_, _ = io.Copy(relay.Stream{Sender: sender, Kind: relay.Input}, os.Stdin)
		_ = sender.Send(relay.Frame{Kind: relay.End})
	}()
	decoder := gob.NewDecoder(connection)
	for {
		var frame relay.Frame
		if err := decoder.Decode(&frame); err != nil {
			log.Fatal(err)
		}
		switch frame.Kind {
		case relay.Output:
			_, _ = os.Stdout.Write(frame.Data)
		case relay.Errors:
			_, _ = os.Stderr.Write(frame.Data)
		default:
			os.Exit(frame.Status)
		}
	}
}
