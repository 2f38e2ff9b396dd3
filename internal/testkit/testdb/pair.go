package testdb

import (
	"context"
	"net/url"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/localpg"
)

// Pair is a primary and its synchronous standby, which a test may break.
type Pair struct {
	Primary, Standby *localpg.Server

	t testing.TB
}

// NewPair starts both servers, with no migrations. The settings apply to both.
func NewPair(t testing.TB, settings map[string]string) *Pair {
	t.Helper()
	primary, err := localpg.Start(t.Context(), localpg.Config{Settings: settings})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, primary.Stop()) })
	standby, err := primary.StartStandby(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, standby.Stop()) })

	p := &Pair{Primary: primary, Standby: standby, t: t}
	p.exec(primary, "ALTER SYSTEM SET synchronous_standby_names = '*'")
	p.exec(primary, "SELECT pg_reload_conf()")
	p.await(primary, "SELECT FROM pg_stat_replication WHERE sync_state = 'sync'")
	return p
}

// URL names both hosts, in the order given.
func (p *Pair) URL(first, second *localpg.Server) string {
	both, err := url.Parse(first.URL())
	require.NoError(p.t, err)
	other, err := url.Parse(second.URL())
	require.NoError(p.t, err)
	both.Host += "," + other.Host
	return both.String()
}

// StopStandby makes durable commits wait, until [Pair.StartStandby].
func (p *Pair) StopStandby() { require.NoError(p.t, p.Standby.Crash()) }

// StartStandby brings the standby back.
func (p *Pair) StartStandby() { require.NoError(p.t, p.Standby.Restart(p.t.Context())) }

// FailOver kills the primary and promotes the standby, with what it has received.
func (p *Pair) FailOver() {
	require.NoError(p.t, p.Primary.Crash())
	p.StartStandby()
	p.Promote()
}

// Promote makes the standby a primary, whatever has become of the other.
func (p *Pair) Promote() { p.exec(p.Standby, "SELECT pg_promote()") }

// SlowLogins makes each new connection to a server take a second, as to a distant one.
func (p *Pair) SlowLogins(server *localpg.Server) {
	p.exec(server, "ALTER SYSTEM SET pre_auth_delay = 1")
	p.exec(server, "SELECT pg_reload_conf()")
	p.await(server, "SELECT WHERE current_setting('pre_auth_delay') = '1s'")
}

// CutWaitsShort waits until a commit is waiting for the standby, and calls
// pg_cancel_backend or pg_terminate_backend on all that are.
func (p *Pair) CutWaitsShort(function string) {
	p.await(p.Primary, "SELECT "+function+"(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'")
}

// await repeats a query until it gives a row.
func (p *Pair) await(server *localpg.Server, query string) {
	require.EventuallyWithT(p.t, func(c *assert.CollectT) {
		rows, err := run(p.t.Context(), server, query)
		assert.NoError(c, err)
		assert.Positive(c, rows, query)
	}, time.Minute, 25*time.Millisecond)
}

func (p *Pair) exec(server *localpg.Server, statement string) {
	_, err := run(p.t.Context(), server, statement)
	require.NoError(p.t, err, statement)
}

func run(ctx context.Context, server *localpg.Server, statement string) (rows int64, err error) {
	conn, err := pgx.Connect(ctx, server.URL())
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	tag, err := conn.Exec(ctx, statement)
	return tag.RowsAffected(), err
}
