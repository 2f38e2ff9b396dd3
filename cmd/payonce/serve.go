package main

import (
	"context"
	"fmt"

	"github.com/payonce/payonce/migrations"
)

type migrateCommand struct {
	Database databaseSettings `embed:""`
}

func (c *migrateCommand) Run(ctx context.Context, term terminal) error {
	if err := c.Database.connect(ctx, migrations.Up); err != nil {
		return err
	}
	fmt.Fprintln(term.err, "The schema is up to date.")
	return nil
}

type apiCommand struct {
	Database databaseSettings `embed:""`
	API      apiSettings      `embed:""`
	Process  processSettings  `embed:""`
}

func (c *apiCommand) Run(ctx context.Context, term terminal) error {
	p := process{role: "api", database: c.Database, settings: c.Process, api: &c.API, log: c.Process.logger(term.err)}
	return p.run(ctx)
}

type workerCommand struct {
	Database databaseSettings `embed:""`
	Stripe   stripeSettings   `embed:""`
	Worker   workerSettings   `embed:""`
	Process  processSettings  `embed:""`
}

func (c *workerCommand) Run(ctx context.Context, term terminal) error {
	p := process{
		role: "worker", database: c.Database, settings: c.Process,
		worker: &c.Worker, stripe: c.Stripe, log: c.Process.logger(term.err),
	}
	return p.run(ctx)
}

type serveCommand struct {
	Database databaseSettings `embed:""`
	API      apiSettings      `embed:""`
	Stripe   stripeSettings   `embed:""`
	Worker   workerSettings   `embed:""`
	Process  processSettings  `embed:""`
}

func (c *serveCommand) Run(ctx context.Context, term terminal) error {
	p := process{
		role: "serve", database: c.Database, settings: c.Process,
		api: &c.API, worker: &c.Worker, stripe: c.Stripe, log: c.Process.logger(term.err),
	}
	return p.run(ctx)
}
