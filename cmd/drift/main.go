// Command drift watches the APIs that a provider reads, and reports the
// changes that can crash it.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/drift/drift/internal/cli"
	"github.com/drift/drift/internal/demo"
	"github.com/drift/drift/internal/relay/shim"
)

func main() {
	if shim.IsShim() {
		os.Exit(shim.Main())
	}
	if demo.IsProvider() {
		exit(demo.ServeProvider())
	}
	if demo.IsEngine() {
		exit(demo.Apply(context.Background()))
	}
	cli.TuneCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}

// exit ends a process that has played a part in the demo.
func exit(err error) {
	if err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}
