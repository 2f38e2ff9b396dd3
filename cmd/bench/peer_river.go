package main

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

// Kind makes an order its own job, which spares the worker a read.
func (order) Kind() string { return "charge" }

// plainRiver commits once for each step. In its favour, it fetches often, has
// as many slots as payonce, and leaves jobs to River's batch completer.
func plainRiver(ctx context.Context, pool *pgxpool.Pool, g gateway) (submitter, error) {
	migrator, err := rivermigrate.New(riverpgxv5.New(pool), nil)
	if err != nil {
		return nil, err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return nil, err
	}
	if _, err := pool.Exec(ctx, createCharges); err != nil {
		return nil, err
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[order]) error {
		ref, err := g.create(ctx, job.Args)
		if err != nil {
			return err
		}
		if _, err := pool.Exec(ctx, "UPDATE charges SET intent = $2 WHERE key = $1", job.Args.Key, ref); err != nil {
			return err
		}
		result, err := g.confirm(ctx, job.Args, ref)
		if err == nil {
			_, err = pool.Exec(ctx, finishCharge, job.Args.Key, result)
		}
		return err
	}))
	client, err := river.NewClient(riverpgxv5.New(pool), &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 1024}},
		FetchCooldown: 20 * time.Millisecond, FetchPollInterval: 20 * time.Millisecond,
	})
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, o order, _ bool) (receipt, error) {
		return receipt{Key: o.Key, Status: "pending"}, pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, claimCharge, o.Key, o); err != nil {
				return err
			}
			_, err := client.InsertTx(ctx, tx, o, nil)
			return err
		})
	}, client.Start(ctx)
}
