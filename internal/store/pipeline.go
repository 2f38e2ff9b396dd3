package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/payonce/payonce/internal/store/db"
)

// pipeline sends the statements that queue issues in one round trip. They must
// all be of sqlc's kind :exec, which have no result to wait for.
func pipeline(ctx context.Context, tx pgx.Tx, queue func(*db.Queries) error) error {
	var deferred deferredExec
	if err := queue(db.New(&deferred)); err != nil || deferred.batch.Len() == 0 {
		return err
	}
	return tx.SendBatch(ctx, &deferred.batch).Close()
}

type deferredExec struct {
	db.DBTX
	batch pgx.Batch
}

func (d *deferredExec) Exec(_ context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	d.batch.Queue(sql, args...)
	return pgconn.CommandTag{}, nil
}
