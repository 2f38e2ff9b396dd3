package main

import (
	"context"
	"fmt"
	"slices"
	"time"
)

const steadyRate = 300

// multiply stores copies number $1 to $2 of a charge that payonce settled, each
// with its own id, event and key row. The key rows go into today's partition.
const multiply = `
	WITH model AS (SELECT * FROM payments WHERE status = 'succeeded' LIMIT 1),
	copies AS (SELECT n, md5(n::text)::uuid AS id, timestamptz '2020-01-01Z' + n * interval '3 ms' AS at FROM generate_series($1::int, $2::int) AS n),
	events AS (
		INSERT INTO payment_events SELECT copy.* FROM copies, (SELECT e FROM payment_events e, model WHERE e.payment_id = model.id) AS m,
		jsonb_populate_record(m.e, jsonb_build_object('payment_id', copies.id, 'accepted_at', copies.at)) AS copy),
	keys AS (
		INSERT INTO idempotency_keys SELECT copy.* FROM copies, (SELECT k FROM idempotency_keys k, model WHERE k.payment_id = model.id) AS m,
		jsonb_populate_record(m.k, jsonb_build_object('payment_id', copies.id)) AS copy)
	INSERT INTO payments SELECT copy.* FROM copies, (SELECT p FROM payments p, model WHERE p.id = model.id) AS m,
	jsonb_populate_record(m.p, jsonb_build_object(
		'id', copies.id, 'provider_ref', 'pi_' || left(md5(copies.id::text), 24), 'created_at', copies.at)) AS copy`

// level is how payonce does with a number of payments stored.
type level struct{ p99, rate, memory float64 }

func (l *lab) growth(ctx context.Context) error {
	return l.with(ctx, "split", func(s *system) error {
		var levels []level
		for _, stored := range []int{l.Stored, 10 * l.Stored} {
			at, err := s.measureAt(ctx, stored)
			if err != nil {
				return err
			}
			levels = append(levels, at)
			l.table.add(fmt.Sprintf("With %d stored", stored),
				fmt.Sprintf("accept p99 %.1f ms at %d a second; peak %.0f a second, %.0f MB", at.p99, steadyRate, at.rate, at.memory))
		}
		l.table.atMost("Accept p99 at ten times the data", levels[1].p99/levels[0].p99, 1.2)
		l.table.atLeast("Peak throughput at ten times the data", levels[1].rate/levels[0].rate, 0.8)
		l.table.atMost("Memory at ten times the data", levels[1].memory/levels[0].memory, 1.2)
		return s.dropUnderLoad(ctx)
	})
}

func (s *system) measureAt(ctx context.Context, stored int) (level, error) {
	if err := s.store(ctx, stored); err != nil {
		return level{}, err
	}
	// New processes, so that their peak memory belongs to this level.
	if err := s.stopFrom(0); err != nil {
		return level{}, err
	}
	for _, role := range s.roles {
		if err := s.launch(ctx, s.lab.Binary, role); err != nil {
			return level{}, err
		}
	}
	if err := s.warmUp(ctx); err != nil {
		return level{}, err
	}
	rounds := make([]level, s.lab.Rounds)
	for i := range rounds {
		latencies, err := s.steady(ctx, steadyRate, s.lab.Steady)
		if err != nil {
			return level{}, err
		}
		result, err := s.sprint(ctx, s.lab.Charges)
		if err != nil {
			return level{}, err
		}
		rounds[i] = level{quantile(latencies, 0.99), result.rate, result.peakMemory}
		progress(fmt.Sprintf("round %d with %d stored: %+.1f", i+1, stored, rounds[i]))
	}
	return level{
		p99:    median(rounds, func(at level) float64 { return at.p99 }),
		rate:   median(rounds, func(at level) float64 { return at.rate }),
		memory: rounds[len(rounds)-1].memory,
	}, nil
}

// store brings the number of payments up to total, and lets Postgres catch up
// as it would have over the hours that real traffic takes.
func (s *system) store(ctx context.Context, total int) error {
	if _, err := s.peak(ctx, 1); err != nil {
		return err
	}
	have, err := s.number(ctx, "SELECT count(*) FROM payments")
	if err != nil {
		return err
	}
	for from := int(have); from < total; from += 200_000 {
		progress(fmt.Sprintf("storing payments: %d of %d", from, total))
		if _, err := s.db.Exec(ctx, multiply, from+1, min(from+200_000, total)); err != nil {
			return err
		}
	}
	return s.execute(ctx, "VACUUM ANALYZE", "CHECKPOINT")
}

func (s *system) execute(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.db.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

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
	var longest float64
	// The name goes at the commit, and the files just after, so go one turn more.
	for gone := 0; gone < 2; {
		latencies, err := s.steady(ctx, steadyRate, 2*time.Second)
		if err != nil {
			return err
		}
		left, err := s.number(ctx, "SELECT count(to_regclass('"+expired+"'))")
		if err != nil {
			return err
		}
		if longest = max(longest, slices.Max(latencies)); left == 0 {
			gone++
		}
	}
	s.lab.table.judge("Dropping a day's key rows under that load", fmt.Sprintf("no request failed; the slowest took %.0f ms", longest), "≤ 100 ms", longest <= 100)
	return s.settled(ctx)
}

func (l *lab) backlog(ctx context.Context) error {
	var rates []float64
	for _, size := range []int{l.Backlog, 10 * l.Backlog} {
		err := l.with(ctx, "split", func(s *system) error {
			rate, err := s.drain(ctx, size)
			rates = append(rates, rate)
			l.table.add(fmt.Sprintf("Draining a backlog of %d", size), fmt.Sprintf("%.0f a second", rate))
			return err
		})
		if err != nil {
			return err
		}
	}
	l.table.atLeast("The larger backlog against the smaller", rates[1]/rates[0], 0.95)
	return nil
}

// drain accepts charges with no worker running, and then times one from its start.
func (s *system) drain(ctx context.Context, size int) (float64, error) {
	progress(fmt.Sprint("building a backlog of ", size))
	if err := s.stopFrom(1); err != nil {
		return 0, err
	}
	if err := s.submit(ctx, size); err != nil {
		return 0, err
	}
	progress("draining it")
	began := time.Now()
	if err := s.launch(ctx, s.lab.Binary, "worker"); err != nil {
		return 0, err
	}
	err := s.settled(ctx)
	return float64(size) / time.Since(began).Seconds(), err
}
