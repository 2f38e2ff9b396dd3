package localpg

import (
	"context"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const patience = 2 * time.Minute

// quick skips the flushes that only a loss of power would need.
var quick = map[string]string{"fsync": "off"}

func start(t *testing.T, config Config) *Server {
	t.Helper()
	s, err := Start(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Stop()) })
	return s
}

func connect(t *testing.T, databaseURL string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func query(t *testing.T, databaseURL, sql string) (result string) {
	t.Helper()
	require.NoError(t, connect(t, databaseURL).QueryRow(t.Context(), sql).Scan(&result))
	return result
}

func write(t *testing.T, databaseURL, note string) {
	t.Helper()
	_, err := connect(t, databaseURL).Exec(t.Context(),
		"CREATE TABLE IF NOT EXISTS notes (note text); INSERT INTO notes VALUES ('"+note+"')")
	require.NoError(t, err)
}

func notes(t *testing.T, databaseURL string) string {
	t.Helper()
	return query(t, databaseURL, "SELECT string_agg(note, ',' ORDER BY note) FROM notes")
}

func TestDefaultsAreDurableAndPrivate(t *testing.T) {
	t.Parallel()
	s := start(t, Config{})
	for setting, want := range map[string]string{
		"fsync":                   "on",
		"synchronous_commit":      "on",
		"server_encoding":         "UTF8",
		"listen_addresses":        "127.0.0.1",
		"unix_socket_directories": "",
	} {
		assert.Equal(t, want, query(t, s.URL(), "SHOW "+setting), setting)
	}

	guess, err := url.Parse(s.URL())
	require.NoError(t, err)
	guess.User = url.UserPassword(superuser, "postgres")
	_, err = pgx.Connect(t.Context(), guess.String())
	var refusal *pgconn.PgError
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, "28P01", refusal.Code, "invalid password")

	require.NoError(t, s.Stop())
	assert.NoDirExists(t, s.dir.path)
}

func TestDataOutlivesTheServerUnderAPrivateAwkwardPath(t *testing.T) {
	t.Parallel()
	home := filepath.Join(t.TempDir(), "home")
	require.NoError(t, os.Mkdir(home, 0o700))
	config := Config{Dir: filepath.Join(home, `Zoë's "$data" dir`, strings.Repeat("long", 50)), Settings: quick}

	first := start(t, config)
	write(t, first.URL(), "kept")
	require.NoError(t, first.Stop())
	assert.Equal(t, "kept", notes(t, start(t, config).URL()))

	for _, dir := range []string{home, config.Dir} {
		info, err := os.Stat(dir)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o700), info.Mode().Perm(), dir)
	}
}

func TestDirectoryInUseIsRefused(t *testing.T) {
	t.Parallel()
	config := Config{Dir: t.TempDir(), Settings: quick}
	s := start(t, config)

	_, err := Start(t.Context(), config)
	require.ErrorIs(t, err, errInUse)
	assert.ErrorContains(t, err, config.Dir)
	assert.Equal(t, "up", query(t, s.URL(), "SELECT 'up'"))
}

func TestCrashKeepsCommitsAndTheURL(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	s := start(t, Config{Settings: quick, Log: &log})
	databaseURL := s.URL()
	write(t, databaseURL, "committed")

	// A backend that is busy computing does not notice a dead postmaster.
	busy := connect(t, databaseURL).PgConn().Exec(t.Context(), "DO $$ BEGIN LOOP END LOOP; END $$")
	require.NoError(t, s.Crash())
	require.Error(t, busy.Close())
	_, err := pgx.Connect(t.Context(), databaseURL)
	require.Error(t, err)

	require.NoError(t, s.Restart(t.Context()))
	assert.Equal(t, "committed", notes(t, databaseURL))
	require.NoError(t, s.Stop())
	assert.Contains(t, log.String(), "automatic recovery in progress")
	assert.Error(t, s.Restart(t.Context()), "a stopped server has given up its directory")
}

func TestInterruptedInitdbIsRedone(t *testing.T) {
	t.Parallel()
	config := Config{Dir: t.TempDir(), Settings: quick}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	config.Log = cancelOnWrite(cancel)
	_, err := Start(ctx, config)
	require.ErrorIs(t, err, context.Canceled)
	require.DirExists(t, filepath.Join(config.Dir, "cluster.new"))

	write(t, start(t, config).URL(), "works")
}

type cancelOnWrite context.CancelFunc

func (cancel cancelOnWrite) Write(text []byte) (int, error) {
	cancel()
	return len(text), nil
}

func TestFailedStartSaysWhyAndFreesTheDirectory(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := Start(t.Context(), Config{Dir: dir, Settings: map[string]string{"fsync": "off", "no_such": "1"}})
	require.ErrorContains(t, err, `unrecognized configuration parameter "no_such"`)

	s := start(t, Config{Dir: dir, Settings: quick})
	require.NoError(t, s.Crash())
	squatter, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(s.port)))
	require.NoError(t, err)
	require.ErrorIs(t, s.Restart(t.Context()), errPortTaken)
	require.NoError(t, squatter.Close())
	require.NoError(t, s.Restart(t.Context()))
}

func TestNewestInstalledMatchesTheData(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	var dirs []string
	for _, version := range []string{"14.9", "16.2 (Homebrew)", "18beta1", "15.1"} {
		dir := filepath.Join(root, version[:2])
		dirs = append(dirs, dir)
		// Written by a child: a file that we held open for writing could be busy when run.
		require.NoError(t, exec.Command("sh", "-c",
			`mkdir "$1" && printf '#!/bin/sh\necho "postgres (PostgreSQL) %s"' "$2" >"$1/postgres" && chmod +x "$1/postgres"`,
			"sh", dir, version).Run())
	}
	dirs = append(dirs, filepath.Join(root, "missing"))

	assert.Equal(t, filepath.Join(root, "18"), newestInstalled(runAs{}, dirs, anyVersion))
	assert.Equal(t, filepath.Join(root, "16"), newestInstalled(runAs{}, dirs, 16))
	assert.Empty(t, newestInstalled(runAs{}, dirs, 17))
	assert.Empty(t, newestInstalled(runAs{}, dirs[:1], anyVersion))
}
