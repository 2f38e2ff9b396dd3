// Package migrations holds the schema: River's, then ours.
package migrations

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

//go:embed *.sql
var files embed.FS

// riverVersion is pinned so that upgrading the library never changes what an
// old migration does. A newer River schema gets a migration of its own.
const riverVersion = 8

// ErrPending means that the database lacks migrations that this binary needs.
var ErrPending = errors.New("the database schema is missing or out of date: run `payonce migrate`")

// Up applies all pending migrations. It is safe to repeat, and to run from
// several machines at once.
func Up(ctx context.Context, databaseURL string) error {
	return withProvider(ctx, databaseURL, func(migrator *goose.Provider, _ *pgxpool.Pool) error {
		// Up peeks at goose's version table before it takes the lock, and so
		// races to create it. Status creates it under the lock.
		if _, err := migrator.Status(ctx); err != nil {
			return err
		}
		_, err := migrator.Up(ctx)
		return err
	})
}

// Check returns [ErrPending] unless every migration has been applied. It
// writes nothing, and accepts a newer schema so that deploys can roll.
func Check(ctx context.Context, databaseURL string) error {
	return withProvider(ctx, databaseURL, func(migrator *goose.Provider, pool *pgxpool.Pool) error {
		var exists bool
		if err := pool.QueryRow(ctx, "SELECT to_regclass($1) IS NOT NULL", versionTable).Scan(&exists); err != nil {
			return err
		}
		if !exists {
			return ErrPending
		}
		pending, err := migrator.HasPending(ctx)
		if pending {
			return ErrPending
		}
		return err
	})
}

const (
	versionTable   = "payonce_migrations"
	connectTimeout = 5 * time.Second
)

func withProvider(ctx context.Context, databaseURL string, use func(*goose.Provider, *pgxpool.Pool) error) error {
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		return err
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, connectTimeout)
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	defer pool.Close()
	db := stdlib.OpenDB(*pool.Config().ConnConfig)
	defer db.Close()

	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 3600))
	if err != nil {
		return err
	}
	migrator, err := goose.NewProvider(goose.DialectPostgres, db, files,
		goose.WithTableName(versionTable), goose.WithSessionLocker(locker),
		goose.WithGoMigrations(goose.NewGoMigration(1, &goose.GoFunc{RunDB: migrateRiver(pool)}, nil)))
	if err != nil {
		return err
	}
	return use(migrator, pool)
}

// migrateRiver runs outside a transaction, because River adds an enum value in
// one step and uses it in a later one.
func migrateRiver(pool *pgxpool.Pool) func(context.Context, *sql.DB) error {
	return func(ctx context.Context, _ *sql.DB) error {
		migrator, err := rivermigrate.New[pgx.Tx](riverpgxv5.New(pool), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			return err
		}
		if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, &rivermigrate.MigrateOpts{TargetVersion: riverVersion}); err != nil {
			return fmt.Errorf("migrate River: %w", err)
		}
		return nil
	}
}
