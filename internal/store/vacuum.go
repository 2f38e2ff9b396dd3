package store

import (
	"context"
	"fmt"
	"time"
)

// Autovacuum comes once a minute at best, which is too late for these two chores.

// vacuumAfter is how many jobs a process ends before it clears them away.
const vacuumAfter = 2000

// VacuumJobs clears ended jobs out of River's indexes, if there are many. Until
// then every fetch reads past them. Truncating would lock accepts out.
func (s *Store) VacuumJobs(ctx context.Context) error {
	if s.endedJobs.Load() < vacuumAfter {
		return nil
	}
	s.endedJobs.Store(0)
	return s.maintain(ctx, "VACUUM (SKIP_LOCKED, INDEX_CLEANUP ON, TRUNCATE OFF) river_job")
}

// outgrown names the busy tables that were next to empty when Postgres last
// counted them, and no longer are.
const outgrown = `
	SELECT coalesce(string_agg(relname, ', '), '') FROM pg_class
	WHERE oid IN ('river_job'::regclass, 'payments'::regclass, 'webhook_events'::regclass, 'webhook_deliveries'::regclass)
		AND reltuples BETWEEN 0 AND 99 AND CASE relname
			WHEN 'river_job' THEN EXISTS (SELECT FROM river_job OFFSET 500)
			WHEN 'payments' THEN EXISTS (SELECT FROM payments OFFSET 500)
			WHEN 'webhook_events' THEN EXISTS (SELECT FROM webhook_events OFFSET 500)
			WHEN 'webhook_deliveries' THEN EXISTS (SELECT FROM webhook_deliveries OFFSET 500)
		END`

// AnalyzeOutgrown corrects Postgres's belief that a table is empty, as River's
// is after every lull. In that belief it reads the whole table for each job that
// it fetches, and with a backlog no fetch would end.
func (s *Store) AnalyzeOutgrown(ctx context.Context) error {
	var tables string
	if err := s.pool.QueryRow(ctx, outgrown).Scan(&tables); tables == "" || err != nil {
		return err
	}
	return s.maintain(ctx, "ANALYZE "+tables)
}

func (s *Store) maintain(ctx context.Context, statement string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if _, err := s.pool.Exec(ctx, statement); err != nil {
		return fmt.Errorf("%s: %w", statement, err)
	}
	return nil
}
