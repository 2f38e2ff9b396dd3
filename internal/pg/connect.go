package pg

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// ParseConfig reads a database's URL. If that names several hosts, each connection
// takes the primary. A single host may be a standby, for commands that only read.
func ParseConfig(url string) (*pgxpool.Config, error) {
	config, _, err := parseConfig(url)
	return config, err
}

func parseConfig(url string) (*pgxpool.Config, *hosts, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, nil, err
	}
	conn := config.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, connectTimeout)
	conn.OnNotice = noteUnconfirmed
	named := hostsOf(&conn.Config)
	if len(named.all) > 1 {
		requirePrimary(conn)
		isPrimary := conn.ValidateConnect
		conn.ValidateConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
			if err := isPrimary(ctx, conn); err != nil {
				return err
			}
			return named.requireNewest(ctx, conn)
		}
	}
	return config, named, nil
}

// requirePrimary keeps a target_session_attrs that the URL has.
func requirePrimary(conn *pgx.ConnConfig) {
	if conn.ValidateConnect == nil {
		conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsPrimary
	}
}

// Connect opens one connection, as [ParseConfig] describes.
func Connect(ctx context.Context, url string) (*pgx.Conn, error) {
	config, err := ParseConfig(url)
	if err != nil {
		return nil, err
	}
	return pgx.ConnectConfig(ctx, config.ConnConfig)
}
