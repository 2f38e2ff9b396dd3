package store

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/payonce/payonce/internal/store/db"
)

// inPipeline is [Store.inTx] in fewer round trips, which cost more than the rows
// of a small batch. A statement of sqlc's kind :exec is held back until the next
// query or the commit, which reports its error. So fn must not use :execrows.
func (s *Store) inPipeline(ctx context.Context, fn func(*db.Queries) error) error {
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	p := &pipeline{conn: conn.Conn()}
	defer p.rollBack(ctx)
	p.held.Queue("BEGIN")
	if err := fn(db.New(p)); err != nil {
		return err
	}
	return p.commit(ctx)
}

type pipeline struct {
	conn *pgx.Conn
	held pgx.Batch
	// err is the first failure of a held statement. Nothing commits after one,
	// although Postgres may never have heard of it.
	err error
}

func (p *pipeline) Exec(_ context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	p.held.Queue(sql, args...)
	return pgconn.CommandTag{}, nil
}

func (p *pipeline) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	results := p.send(ctx, sql, args...)
	rows, err := results.Query()
	if err != nil {
		_ = results.Close() // It repeats the error.
		return nil, err
	}
	return lastRows{rows, results}, nil
}

func (p *pipeline) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return lastRow{p.send(ctx, sql, args...)}
}

// send sends what is held and one statement more, whose result is next to read.
// That result repeats the error of any before it.
func (p *pipeline) send(ctx context.Context, sql string, args ...any) pgx.BatchResults {
	batch := p.held
	p.held = pgx.Batch{}
	batch.Queue(sql, args...)
	results := p.conn.SendBatch(ctx, &batch)
	for range batch.Len() - 1 {
		_, err := results.Exec()
		p.err = cmp.Or(p.err, err)
	}
	return results
}

func (p *pipeline) commit(ctx context.Context) error {
	if p.err != nil {
		return p.err
	}
	results := p.send(ctx, "COMMIT")
	defer results.Close()
	tag, err := results.Exec()
	if err == nil && tag.String() != "COMMIT" {
		return pgx.ErrTxCommitRollback
	}
	return err
}

func (p *pipeline) rollBack(ctx context.Context) {
	const idle = 'I'
	if p.conn.PgConn().TxStatus() != idle {
		_, _ = p.conn.Exec(ctx, "ROLLBACK") // Failing that, the pool closes the connection.
	}
}

// lastRows and lastRow end their batch once they are read. An error in that can
// only be a broken connection, which the next statement reports.
type (
	lastRows struct {
		pgx.Rows

		results pgx.BatchResults
	}
	lastRow struct{ results pgx.BatchResults }
)

func (r lastRows) Close() { _ = r.results.Close() }

func (r lastRow) Scan(dest ...any) error {
	defer r.results.Close()
	return r.results.QueryRow().Scan(dest...)
}
