package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// rowVersions changes if any of these rows is added, changed, deleted or locked.
const rowVersions = `
	SELECT sum(hashtext(xmin::text || xmax::text || ctid::text)) FROM (
		SELECT xmin, xmax, ctid FROM payments
		UNION ALL SELECT xmin, xmax, ctid FROM idempotency_keys
		UNION ALL SELECT xmin, xmax, ctid FROM payment_events) AS stored`

type readRates struct{ charges, replays, statuses float64 }

func (l *lab) reads(ctx context.Context) error {
	rounds := make([]readRates, l.Rounds)
	for round := range rounds {
		err := l.with(ctx, "serve", func(s *system) (err error) {
			rounds[round], err = s.readRates(ctx)
			return err
		})
		if err != nil {
			return err
		}
		progress(fmt.Sprintf("round %d, reads: %+.0f", round+1, rounds[round]))
	}
	charges := median(rounds, func(r readRates) float64 { return r.charges })
	replays := median(rounds, func(r readRates) float64 { return r.replays })
	statuses := median(rounds, func(r readRates) float64 { return r.statuses })
	l.table.atLeast(fmt.Sprintf("Replays, %.0f a second with no write, against new charges", replays), replays/charges, 3)
	l.table.atLeast(fmt.Sprintf("Status reads, %.0f a second with no write, against new charges", statuses), statuses/charges, 3)
	return nil
}

func (s *system) readRates(ctx context.Context) (rates readRates, err error) {
	if err := s.warmUp(ctx); err != nil {
		return rates, err
	}
	if rates.charges, err = s.peak(ctx, s.lab.Charges); err != nil {
		return rates, err
	}
	before, err := s.number(ctx, rowVersions)
	if err != nil {
		return rates, err
	}
	urls := make([]string, s.charges.Load())
	timed := func(request func(*client, int) error) (float64, error) {
		began := time.Now()
		err := s.flood(ctx, len(urls), request)
		return float64(len(urls)) / time.Since(began).Seconds(), err
	}
	if rates.replays, err = timed(func(c *client, i int) (err error) {
		urls[i], err = c.post(int64(i+1), "", http.StatusCreated)
		return err
	}); err != nil {
		return rates, err
	}
	if rates.statuses, err = timed(func(c *client, i int) error {
		_, err := c.do("GET "+urls[i], "", "", http.StatusOK)
		return err
	}); err != nil {
		return rates, err
	}
	after, err := s.number(ctx, rowVersions)
	if err == nil && after != before {
		err = errors.New("reading wrote to the database")
	}
	return rates, err
}
