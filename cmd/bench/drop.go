package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// dropUnderLoad gives the worker an expired day as full as today, and keeps the
// load up until the worker has dropped it by its own schedule.
func (s *system) dropUnderLoad(ctx context.Context) error {
	const expired = "idempotency_keys_20200101"
	progress("filling an expired partition")
	err := s.execute(ctx,
		"CREATE TABLE filling (LIKE idempotency_keys INCLUDING ALL)",
		"INSERT INTO filling SELECT payment_id, '2020-01-01 12:00Z', status_code, body FROM idempotency_keys",
		"VACUUM filling", "CHECKPOINT",
		`ALTER TABLE idempotency_keys ATTACH PARTITION filling FOR VALUES FROM ('2020-01-01Z') TO ('2020-01-02Z');
		 ALTER TABLE filling RENAME TO `+expired)
	if err != nil {
		return err
	}
	// A new worker first prunes a minute from now, with the load well under way.
	if err := s.restart(ctx); err != nil {
		return err
	}
	if err := s.warmUp(ctx); err != nil {
		return err
	}
	var before, during float64
	// The name goes at the commit, and the files after it, so go two turns more.
	for gone := 0; gone < 3; {
		latencies, err := s.steady(ctx, steadyRate, 2*time.Second)
		if err != nil {
			return err
		}
		attached, err := s.number(ctx, "SELECT count(*) FROM pg_inherits WHERE inhrelid = to_regclass('"+expired+"') AND NOT inhdetachpending")
		if err != nil {
			return err
		}
		if attached > 0 {
			before = max(before, slices.Max(latencies))
		} else {
			during, gone = max(during, slices.Max(latencies)), gone+1
		}
	}
	if left, err := s.number(ctx, "SELECT count(to_regclass('"+expired+"'))"); left > 0 || err != nil {
		return cmp.Or(err, errors.New("the partition was detached and not dropped"))
	}
	s.lab.table.judge("Dropping a day's key rows under that load",
		fmt.Sprintf("no request failed; the slowest took %.0f ms, and %.0f ms in the minute before", during, before), "≤ 100 ms", during <= 100)
	return s.settled(ctx)
}
