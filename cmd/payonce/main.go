// Command payonce is the payment processor, its tools and its simulator.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"
)

type commands struct {
	Dev     devCommand     `cmd:"" group:"Run" help:"Run everything on loopback, with a private Postgres and the simulator."`
	Migrate migrateCommand `cmd:"" group:"Run" help:"Bring the database's schema up to date."`
	API     apiCommand     `cmd:"" group:"Run" help:"Run the API."`
	Worker  workerCommand  `cmd:"" group:"Run" help:"Run workers."`
	Serve   serveCommand   `cmd:"" group:"Run" help:"Run the API and workers in one process."`
	Sim     simCommand     `cmd:"" group:"Run" help:"Run the provider simulator."`
	Health  healthCommand  `cmd:"" group:"Run" help:"Exit with 0 if a URL answers 200, for container health checks."`

	Account accountCommand `cmd:"" group:"Set up" help:"Manage accounts."`
	Key     keyCommand     `cmd:"" group:"Set up" help:"Manage API keys."`

	Webhooks   webhookCommands  `embed:""`
	Payments   paymentCommands  `embed:""`
	Operations operatorCommands `embed:""`
	Books      bookCommands     `embed:""`
}

// terminal is where a command writes: results to out, all else to err.
type terminal struct{ out, err io.Writer }

func main() {
	if os.Getenv("GOGC") == "" {
		// The heap is small and short-lived, so some memory buys much speed.
		debug.SetGCPercent(200)
	}
	tidyEnvironment()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once, which is as safe as any crash.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], terminal{out: os.Stdout, err: os.Stderr}))
}

// run carries out a command line and returns the exit code.
func run(ctx context.Context, args []string, term terminal) int {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parser := kong.Must(&commands{},
		kong.Name("payonce"),
		kong.Description("An asynchronous payment processor. Money moves once."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.Writers(term.out, term.err),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(term),
	)
	command, err := parser.Parse(args)
	if err != nil {
		fmt.Fprintf(term.err, "payonce: %v\nAdd --help for usage.\n", err)
		return 2
	}
	if err = command.Run(); err == nil {
		return 0
	}
	fmt.Fprintf(term.err, "payonce: %v\n", err)
	if coded, ok := errors.AsType[*exitError](err); ok {
		return coded.code
	}
	return 1
}

// exitError is a result that scripts tell apart by its exit code.
type exitError struct {
	code int
	error
}
