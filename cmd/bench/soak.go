package main

import (
	"context"
	"fmt"
)

// slice is one fifteenth of the soak.
type slice struct{ p50, p99, memory, riverMB, unfinished float64 }

func (l *lab) soak(ctx context.Context) error {
	return l.with(ctx, "split", func(s *system) error {
		if err := s.warmUp(ctx); err != nil {
			return err
		}
		peak, err := s.peak(ctx, l.Charges)
		if err != nil {
			return err
		}
		rate, slices := 0.7*peak, make([]slice, 15)
		for i := range slices {
			if slices[i], err = s.soakSlice(ctx, rate); err != nil {
				return err
			}
			progress(fmt.Sprintf("soak %d of %d at %.0f a second: %+.1f", i+1, len(slices), rate, slices[i]))
		}
		// The first third is left out: that is when the figures find their level.
		middle, last := slices[5:10], slices[10:]
		for _, figure := range []struct {
			name string
			of   func(slice) float64
		}{
			{"accept p50 in ms", func(s slice) float64 { return s.p50 }},
			{"accept p99 in ms", func(s slice) float64 { return s.p99 }},
			{"memory in MB", func(s slice) float64 { return s.memory }},
			{"River's table in MB", func(s slice) float64 { return s.riverMB }},
		} {
			before, after := median(middle, figure.of), median(last, figure.of)
			l.table.judge(fmt.Sprintf("%v at %.0f a second, %s", l.Soak, rate, figure.name),
				fmt.Sprintf("%.1f in the second third, %.1f in the last", before, after), "grows ≤ 20%", after <= 1.2*before)
		}
		return s.settled(ctx)
	})
}

func (s *system) soakSlice(ctx context.Context, rate float64) (result slice, err error) {
	latencies, err := s.steady(ctx, rate, s.lab.Soak/15)
	if err != nil {
		return result, err
	}
	used, err := s.usage()
	if err != nil {
		return result, err
	}
	result = slice{p50: quantile(latencies, 0.5), p99: quantile(latencies, 0.99), memory: used.memory}
	if result.riverMB, err = s.number(ctx, "SELECT pg_total_relation_size('river_job') / 1048576.0"); err != nil {
		return result, err
	}
	result.unfinished, err = s.number(ctx, s.unfinished)
	return result, err
}
