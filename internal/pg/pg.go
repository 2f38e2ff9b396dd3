// Package pg is what every package with SQL shares: pools, durability, deadlines,
// classes of error, paging and group commit. It knows no table.
package pg

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// DB is one process's connections to the database.
//
// A commit is durable once it is on the primary's disk and on that of any
// synchronous standby. If its wait for the standby is cut short, the primary shows
// it all the same. So having read a row does not prove that it will last.
type DB struct {
	// Durable serves everything whose commit must survive a crash or a failover.
	Durable *Pool
	// Confirmed is Durable for reads that are passed on as fact. It returns rows
	// only once they are durable, which with a standby costs a commit.
	Confirmed *Pool
	// Disposable serves leases and attempts. A crash may lose its latest commits.
	Disposable *Pool
	// Heartbeat serves the heartbeat and the probe alone, and its commits wait for
	// nothing. So neither load nor a stalled standby makes a process look dead.
	Heartbeat *Pool
	// River shares Disposable's connections, and commits as the server's default says.
	River *pgxpool.Pool

	hosts *hosts
}

// Open prepares the pools, which connect on first use. If supervised is not
// empty, it is the id of a process that sends heartbeats. The connections then
// carry that id, and other processes end them if the heartbeats stop.
func Open(ctx context.Context, url, supervised string) (*DB, error) {
	config, named, err := poolConfig(url, supervised)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	// The heartbeat and the probe use one connection each. The other two stand in
	// while dead ones close.
	var pools []*pgxpool.Pool
	for _, size := range []int32{8, 5, 4} {
		sized := config.Copy()
		sized.MaxConns = size
		pool, err := pgxpool.NewWithConfig(ctx, sized)
		if err != nil {
			closeAll(pools...)
			return nil, fmt.Errorf("open the database: %w", err)
		}
		pools = append(pools, pool)
	}
	return &DB{
		Durable:    &Pool{conns: pools[0], ending: durableEnding},
		Confirmed:  &Pool{conns: pools[0], ending: durableEnding, confirmsReads: true},
		Disposable: &Pool{conns: pools[1], ending: lazyEnding},
		Heartbeat:  &Pool{conns: pools[2], ending: lazyEnding},
		River:      pools[1],
		hosts:      named,
	}, nil
}

// Close releases the connections. Stop River first.
func (db *DB) Close() { closeAll(db.Durable.conns, db.Disposable.conns, db.Heartbeat.conns) }

func closeAll(pools ...*pgxpool.Pool) {
	for _, pool := range pools {
		pool.Close()
	}
}

// Reconnect drops the connections that an outage may have left dead, or on a
// server that is no longer the primary.
func (db *DB) Reconnect() {
	db.Durable.conns.Reset()
	db.Disposable.conns.Reset()
}

// InTx runs fn in a transaction that commits unless fn fails. If it returns nil,
// all that fn wrote or read is durable.
func (db *DB) InTx(ctx context.Context, fn func(pgx.Tx) error) error {
	return db.inTx(ctx, "BEGIN", fn)
}

// InBriefTx is [DB.InTx] for work that any process can do in this one's place. If this
// one is silent for two seconds, Postgres ends the transaction and frees its locks.
func (db *DB) InBriefTx(ctx context.Context, fn func(pgx.Tx) error) error {
	return db.inTx(ctx, "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '2s'", fn)
}

func (db *DB) inTx(ctx context.Context, begin string, fn func(pgx.Tx) error) error {
	return db.Durable.conns.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		return cmp.Or(pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{BeginQuery: begin, CommitQuery: confirmAndCommit}, fn), takeUnconfirmed(conn.Conn()))
	})
}
