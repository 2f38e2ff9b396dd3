package main

import (
	"context"
	"log/slog"
	"os"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"github.com/jackc/pgx/v5/pgxpool"
)

// dbosWorkflow uses the key as the workflow's id, and a step for each call.
func dbosWorkflow(ctx context.Context, pool *pgxpool.Pool, g gateway) (submitter, error) {
	runtime, err := dbos.NewContext(ctx, dbos.Config{
		AppName: "bench", SystemDBPool: pool,
		Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	if err != nil {
		return nil, err
	}
	dbos.RegisterWorkflow(runtime, g.workflow)
	return func(_ context.Context, o order, wait bool) (receipt, error) {
		handle, err := dbos.RunWorkflow(runtime, g.workflow, o, dbos.WithWorkflowID(o.Key))
		if err == nil && wait {
			return handle.GetResult()
		}
		return receipt{Key: o.Key, Status: "pending"}, err
	}, dbos.Launch(runtime)
}

func (g gateway) workflow(ctx dbos.Context, o order) (receipt, error) {
	ref, err := dbos.RunAsStep(ctx, func(ctx context.Context) (string, error) { return g.create(ctx, o) })
	if err != nil {
		return receipt{}, err
	}
	return dbos.RunAsStep(ctx, func(ctx context.Context) (receipt, error) { return g.confirm(ctx, o, ref) })
}
