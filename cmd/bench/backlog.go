package main

import (
	"context"
	"fmt"
	"time"
)

// backlog drains the smaller one before and after the larger, so that a machine
// whose speed drifts favors neither.
func (l *lab) backlog(ctx context.Context) error {
	var rates [3]float64
	for i, size := range []int{l.Backlog, 10 * l.Backlog, l.Backlog} {
		err := l.with(ctx, "split", func(s *system) (err error) {
			rates[i], err = s.drain(ctx, size)
			return err
		})
		if err != nil {
			return err
		}
	}
	l.table.add(fmt.Sprint("Draining a backlog of ", l.Backlog), fmt.Sprintf("%.0f and %.0f a second", rates[0], rates[2]))
	l.table.add(fmt.Sprint("Draining a backlog of ", 10*l.Backlog), fmt.Sprintf("%.0f a second", rates[1]))
	l.table.atLeast("The larger backlog against the smaller's mean", 2*rates[1]/(rates[0]+rates[2]), 0.95)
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
