package main

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// sprint is one timed run at full speed. CPU is in microseconds, and disk and
// WAL in bytes, for each charge.
type sprint struct {
	rate, peakMemory                   float64
	driverCPU, serviceCPU, postgresCPU float64
	disk, wal                          float64
}

const (
	walPosition = "SELECT pg_current_wal_insert_lsn() - '0/0'"
	// River's table is left out: its size follows the rate, not the total.
	storedBytes = `SELECT coalesce(sum(pg_total_relation_size(relid)), 0) FROM pg_stat_user_tables WHERE relname NOT LIKE 'river%'`
)

func (s *system) sprint(ctx context.Context, charges int) (result sprint, err error) {
	type sample struct {
		usage
		disk, wal float64
	}
	take := func() (at sample, err error) {
		if at.usage, err = s.usage(); err != nil {
			return at, err
		}
		if at.disk, err = s.number(ctx, storedBytes); err != nil {
			return at, err
		}
		at.wal, err = s.number(ctx, walPosition)
		return at, err
	}
	before, err := take()
	if err != nil {
		return result, err
	}
	if result.rate, err = s.peak(ctx, charges); err != nil {
		return result, err
	}
	after, err := take()
	if err != nil {
		return result, err
	}
	n := float64(charges)
	result.peakMemory, result.disk, result.wal = after.peakMemory, (after.disk-before.disk)/n, (after.wal-before.wal)/n
	for i := range after.serviceCPU {
		result.serviceCPU += (after.serviceCPU[i] - before.serviceCPU[i]) * 1e6 / n
	}
	result.driverCPU = (after.driverCPU - before.driverCPU) * 1e6 / n
	result.postgresCPU = max((after.machineCPU-before.machineCPU)*1e6/n-result.driverCPU-result.serviceCPU, 0)
	return result, nil
}

// race has the contenders take turns.
func (l *lab) race(ctx context.Context, names []string, providerLatency time.Duration) (map[string][]sprint, error) {
	results := map[string][]sprint{}
	for round := range l.Rounds {
		for _, name := range names {
			err := l.with(ctx, name, func(s *system) error {
				s.simulator.SetLatency(providerLatency)
				if err := s.warmUp(ctx); err != nil {
					return err
				}
				result, err := s.sprint(ctx, l.Charges)
				results[name] = append(results[name], result)
				progress(fmt.Sprintf("round %d, %s, provider delay %v: %.0f a second", round+1, name, providerLatency, result.rate))
				return err
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}

func medianRate(sprints []sprint) float64 {
	return median(sprints, func(s sprint) float64 { return s.rate })
}

func (l *lab) throughput(ctx context.Context) error {
	results, err := l.race(ctx, l.Contenders, 0)
	if err != nil {
		return err
	}
	for _, name := range l.Contenders {
		sprints := results[name]
		l.rates[name] = medianRate(sprints)
		l.table.add("Settled a second, "+contenders[name].title, fmt.Sprintf("%.0f (CPU µs a charge: service %.0f, Postgres %.0f, load and simulator %.0f)",
			l.rates[name], median(sprints, func(s sprint) float64 { return s.serviceCPU }),
			median(sprints, func(s sprint) float64 { return s.postgresCPU }), median(sprints, func(s sprint) float64 { return s.driverCPU })))
	}
	for _, name := range l.ours() {
		title := contenders[name].title
		for _, peer := range []string{"dbos", "river"} {
			if l.rates[peer] > 0 {
				l.table.atLeast(title+" against "+contenders[peer].title, l.rates[name]/l.rates[peer], 3)
			}
		}
		if l.rates["sync"] > 0 {
			l.table.add(title+" against synchronous", fmt.Sprintf("%.2f×", l.rates[name]/l.rates["sync"]))
		}
		l.reportMemory(title, results[name])
	}
	if sprints := results["serve"]; sprints != nil {
		l.table.add("Bytes a charge", fmt.Sprintf("%.0f on disk, %.0f of WAL",
			median(sprints, func(s sprint) float64 { return s.disk }), median(sprints, func(s sprint) float64 { return s.wal })))
	}
	return nil
}

// ours is the forms of payonce among the contenders.
func (l *lab) ours() []string {
	return slices.DeleteFunc(slices.Clone(l.Contenders), func(name string) bool { return contenders[name].roles == nil })
}

func (l *lab) reportMemory(of string, sprints []sprint) {
	var peak float64
	for _, s := range sprints {
		peak = max(peak, s.peakMemory)
	}
	l.table.judge("Peak memory of a process, "+of, fmt.Sprintf("%.0f MB", peak), "< 200 MB", peak < 200)
}

func (l *lab) slowProvider(ctx context.Context) error {
	results, err := l.race(ctx, l.ours(), 150*time.Millisecond)
	if err != nil {
		return err
	}
	for _, name := range l.ours() {
		title, rate := contenders[name].title+", 150 ms a call", medianRate(results[name])
		l.table.add("Settled a second, "+title, fmt.Sprintf("%.0f", rate))
		if l.rates[name] > 0 {
			l.table.atLeast("That against no delay", rate/l.rates[name], 0.8)
		}
		l.reportMemory(title, results[name])
	}
	return nil
}
