package pg_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/pg"
	"github.com/payonce/payonce/internal/testkit/testdb"
)

// A deferred trigger notes the setting that each commit is made under.
func TestEachCommitChoosesItsDurabilityAndNoSessionDoes(t *testing.T) {
	t.Parallel()
	for byDefault, want := range map[string]string{"off": "on", "local": "on", "remote_write": "on", "on": "on", "remote_apply": "remote_apply"} {
		ctx, db := t.Context(), open(t, testdb.Empty(t)+"&synchronous_commit="+byDefault)
		execute(t, db.Durable, "CREATE TABLE writes (how text, setting text)",
			`CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
				UPDATE writes SET setting = current_setting('synchronous_commit') WHERE how = NEW.how; RETURN NULL; END $$`,
			"CREATE CONSTRAINT TRIGGER note AFTER INSERT ON writes INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note()",
			"INSERT INTO writes VALUES ('exec')")
		require.NoError(t, db.Durable.QueryRow(ctx, "INSERT INTO writes VALUES ('query') RETURNING how").Scan(nil))
		require.NoError(t, db.InTx(ctx, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, "INSERT INTO writes VALUES ('transaction')")
			return err
		}))
		execute(t, db.Disposable, "INSERT INTO writes VALUES ('disposable')")
		execute(t, db.Heartbeat, "INSERT INTO writes VALUES ('heartbeat')")

		var settings map[string]string
		require.NoError(t, db.Durable.QueryRow(ctx, "SELECT json_object_agg(how, setting) FROM writes").Scan(&settings))
		assert.Equal(t, map[string]string{"exec": want, "query": want, "transaction": want, "disposable": "off", "heartbeat": "off"}, settings, byDefault)
		for _, pool := range []*pg.Pool{db.Durable, db.Disposable, db.Heartbeat} {
			var session string
			require.NoError(t, pool.QueryRow(ctx, "SHOW synchronous_commit").Scan(&session))
			assert.Equal(t, byDefault, session)
		}
	}
}

func TestAnErrorAtCommitReachesWhoeverReadTheRows(t *testing.T) {
	t.Parallel()
	db := open(t, testdb.Empty(t))
	execute(t, db.Durable, "CREATE TABLE once (n int UNIQUE INITIALLY DEFERRED)", "INSERT INTO once VALUES (1)")
	assert.ErrorContains(t, db.Durable.QueryRow(t.Context(), "INSERT INTO once VALUES (1) RETURNING n").Scan(nil), "duplicate key")
}

func TestNothingSucceedsOnAWaitThatWasCutShort(t *testing.T) {
	t.Parallel()
	pair := testdb.NewPair(t, map[string]string{"synchronous_commit": "local", "client_min_messages": "error", "fsync": "off"})
	ctx, db := t.Context(), open(t, pair.Primary.URL())
	execute(t, db.Durable, "CREATE TABLE writes (n int)", "INSERT INTO writes VALUES (1)")
	exec := func(sql string) func() error {
		return func() error {
			_, err := db.Durable.Exec(ctx, sql)
			return err
		}
	}
	inTx := func(sql string) func() error {
		return func() error {
			return db.InTx(ctx, func(tx pgx.Tx) error { return tx.QueryRow(ctx, sql).Scan(nil) })
		}
	}
	const write, read = "INSERT INTO writes VALUES (2) RETURNING n", "SELECT n FROM writes"
	calls := map[string]func() error{
		"a write":                      exec(write),
		"a write that changes nothing": exec("DELETE FROM writes WHERE n = 0"),
		"a write that returns rows":    func() error { return db.Durable.QueryRow(ctx, write).Scan(nil) },
		"a transaction that writes":    inTx(write),
		"a transaction that reads":     inTx(read),
		"a confirmed read":             func() error { return db.Confirmed.QueryRow(ctx, read).Scan(nil) },
		"a flush":                      func() error { return pg.Flush(ctx, pair.Primary.URL()) },
	}

	pair.StopStandby()
	for name, call := range calls {
		result := make(chan error)
		for _, function := range []string{"pg_cancel_backend", "pg_terminate_backend"} {
			go func() { result <- call() }()
			pair.CutWaitsShort(function)
			err := <-result
			assert.True(t, pg.Unavailable(err), "%s after %s: %v", name, function, err)
			if function == "pg_cancel_backend" {
				assert.ErrorIs(t, err, pg.ErrUnconfirmed, name)
			}
		}
	}
	assert.ErrorIs(t, db.Probe(ctx), pg.ErrNotDurable)
	assert.NoError(t, db.Durable.QueryRow(ctx, read).Scan(nil), "a plain read does not wait")
	assert.ErrorIs(t, db.Confirmed.QueryRow(ctx, read+" WHERE n = 0").Scan(nil), pgx.ErrNoRows, "nor does one that finds nothing")
	execute(t, db.Heartbeat, write)

	pair.StartStandby()
	for name, call := range calls {
		assert.NoError(t, call(), name)
	}
	assert.NoError(t, db.Probe(ctx))
	readOnly := open(t, pair.Primary.URL()+"&default_transaction_read_only=on")
	assert.NoError(t, readOnly.Confirmed.QueryRow(ctx, read).Scan(nil), "a read-only primary can still be read")
	assert.ErrorIs(t, readOnly.Probe(ctx), pg.ErrReadOnly)
	assert.ErrorIs(t, open(t, pair.Standby.URL()).Probe(ctx), pg.ErrReadOnly)
}

func TestBriefTransactionOfASilentProcessFreesItsLocks(t *testing.T) {
	t.Parallel()
	ctx, db := t.Context(), open(t, testdb.Empty(t))
	execute(t, db.Durable, "CREATE TABLE jobs (owner text)", "INSERT INTO jobs VALUES ('nobody')")

	err := db.InBriefTx(ctx, func(silent pgx.Tx) error {
		_, err := silent.Exec(ctx, "UPDATE jobs SET owner = 'silent'")
		require.NoError(t, err)
		// Each try waits for the lock, and together they wait less than other transactions may idle.
		for range 8 {
			if _, err = db.Durable.Exec(ctx, "UPDATE jobs SET owner = 'peer'"); err == nil {
				break
			}
		}
		require.NoError(t, err)
		return nil
	})

	require.Error(t, err, "its commit")
	var owner string
	require.NoError(t, db.Durable.QueryRow(ctx, "SELECT owner FROM jobs").Scan(&owner))
	assert.Equal(t, "peer", owner)
}
