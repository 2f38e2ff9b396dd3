package main

import (
	"context"
	"fmt"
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

// level is how payonce does in one round, with a number of payments stored.
type level struct {
	sprint

	p99 float64
}

// growth keeps both sizes running, so that they can take turns.
func (l *lab) growth(ctx context.Context) error {
	return l.with(ctx, "split", func(small *system) error {
		return l.with(ctx, "split", func(large *system) error {
			if err := l.compareSizes(ctx, [2]*system{small, large}); err != nil {
				return err
			}
			return large.dropUnderLoad(ctx)
		})
	})
}

func (l *lab) compareSizes(ctx context.Context, systems [2]*system) error {
	sizes := [2]int{l.Stored, 10 * l.Stored}
	for i, s := range systems {
		if err := s.store(ctx, sizes[i]); err != nil {
			return err
		}
	}
	var rounds [2][]level
	for round := range l.Rounds {
		for i, s := range systems {
			at, err := s.measureLevel(ctx)
			if err != nil {
				return err
			}
			rounds[i] = append(rounds[i], at)
			progress(fmt.Sprintf("round %d with %d stored: p99 %.1f ms, peak %.0f a second", round+1, sizes[i], at.p99, at.rate))
		}
	}
	var p99, rate, memory [2]float64
	for i, levels := range rounds {
		p99[i] = median(levels, func(at level) float64 { return at.p99 })
		rate[i] = median(levels, func(at level) float64 { return at.rate })
		memory[i] = levels[len(levels)-1].peakMemory
		l.table.add(fmt.Sprintf("With %d stored", sizes[i]), fmt.Sprintf("accept p99 %.1f ms at %d a second; peak %.0f a second, %.0f MB, %.0f bytes of WAL a charge",
			p99[i], steadyRate, rate[i], memory[i], median(levels, func(at level) float64 { return at.wal })))
	}
	l.table.atMost("Accept p99 at ten times the data", p99[1]/p99[0], 1.2)
	l.table.atLeast("Peak throughput at ten times the data", rate[1]/rate[0], 0.8)
	l.table.atMost("Memory at ten times the data", memory[1]/memory[0], 1.2)
	return nil
}

// measureLevel begins with a checkpoint, after which a large index costs most:
// the first change to each page writes all of it to the WAL.
func (s *system) measureLevel(ctx context.Context) (at level, err error) {
	if err := s.warmUp(ctx); err != nil {
		return at, err
	}
	if err := s.execute(ctx, "CHECKPOINT"); err != nil {
		return at, err
	}
	latencies, err := s.steady(ctx, steadyRate, s.lab.Steady)
	if err != nil {
		return at, err
	}
	at.p99 = quantile(latencies, 0.99)
	at.sprint, err = s.sprint(ctx, s.lab.Charges)
	return at, err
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
	return s.execute(ctx, "VACUUM ANALYZE")
}
