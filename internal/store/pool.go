package store

import (
	"context"
	"net"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// sessionSettings hold whatever the server's defaults are. Every query has an
// index, and a plan made while a table was small must not outlive that.
const sessionSettings = `
	SET default_transaction_isolation = 'read committed';
	SET lock_timeout = '2s';
	SET idle_in_transaction_session_timeout = '30s';
	SET enable_seqscan = off;
	SET plan_cache_mode = force_generic_plan;
	SET jit = off;`

const (
	// durable commits wait for the disk. A stricter server setting is kept.
	durable = `SELECT set_config('synchronous_commit',
		replace(current_setting('synchronous_commit'), 'off', 'on'), false)`
	// disposable is for heartbeats and for fetching and completing jobs. Losing
	// such a write repeats a job at worst, which is harmless.
	disposable = `SET synchronous_commit = off`
)

func openPool(ctx context.Context, url, name string, size int32, commits string) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	config.MaxConns, config.PingTimeout = size, time.Second
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sessionSettings+commits)
		return err
	}
	conn := config.ConnConfig
	conn.RuntimeParams["application_name"] = name
	conn.ConnectTimeout = 3 * time.Second
	conn.DialFunc = (&net.Dialer{
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 3 * time.Second, Interval: time.Second, Count: 3},
	}).DialContext
	conn.Tracer = queryDeadline{}
	// A read-only session stays so after a failover or a change of default, so
	// it is closed like one that met a fatal error.
	conn.OnPgError = func(_ *pgconn.PgConn, err *pgconn.PgError) bool {
		return err.SeverityUnlocalized != "FATAL" && err.Code != readOnlyTransaction
	}
	return pgxpool.NewWithConfig(ctx, config)
}

// queryDeadline bounds every query that has no deadline of its own. River
// fetches jobs without one, and would wait for ever on a dead connection.
type queryDeadline struct{}

type cancelKey struct{}

func (queryDeadline) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	if _, bounded := ctx.Deadline(); bounded {
		return ctx
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	return context.WithValue(ctx, cancelKey{}, cancel)
}

func (queryDeadline) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryEndData) {
	if cancel, ok := ctx.Value(cancelKey{}).(context.CancelFunc); ok {
		cancel()
	}
}
