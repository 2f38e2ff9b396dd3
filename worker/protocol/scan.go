package protocol

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

const (
	// MaxClockSkew is how far a worker's clock may be from the provider's. The
	// key window is measured across machines, and has an hour to spare.
	MaxClockSkew = 10 * time.Minute

	// maxSought bounds how many payments one scan looks for.
	maxSought = 100_000
	// pageAttempts keeps one failed call from wasting a long scan.
	pageAttempts = 5
	// scanParts is how many parts of a long scan are read at once.
	scanParts = 8
)

// lookUp adds to the records all of the payment's that the provider's lists have
// from its acceptance up to a time, or later.
func (s *step) lookUp(ctx context.Context, through time.Time) error {
	found, err := s.scanFor(ctx, through)
	if err != nil {
		return err
	}
	records := slices.Clip(s.recovery.Records)
	for _, ref := range found.refs[s.p.ID] {
		if !slices.ContainsFunc(records, func(known payment.Record) bool { return known.Ref == ref }) {
			records = append(records, payment.Record{Kind: s.p.Kind, PaymentID: s.p.ID, Ref: ref})
		}
	}
	s.recovery.Records = records
	return nil
}

// scan is what the provider's list held for the payments that were sought.
type scan struct {
	// refs has an entry for each of them, empty where nothing was found.
	refs map[payment.ID][]string
	// through is the time up to which every record was examined.
	through time.Time
}

func (s *step) scanFor(ctx context.Context, through time.Time) (*scan, error) {
	query := provider.Query{Kind: s.p.Kind, ConnectedAccount: s.p.ConnectedAccount}
	switch {
	case s.p.Kind.Rules().Reserves:
		// The provider lists refunds by charge and reversals by transfer, so all of them are only a few.
		query.ChargeRef = s.target.ProviderRef
	case s.p.ConnectedAccount != "":
		query.From, query.To = s.p.CreatedAt.Add(-MaxClockSkew), through.Add(MaxClockSkew)
	default:
		return s.sharedScan(ctx, through)
	}
	own := &scan{refs: map[payment.ID][]string{s.p.ID: nil}}
	return own, s.fill(ctx, own, query)
}

// scanSlot holds a kind's latest scan. The provider cannot filter by our id, so
// a scan is long, and one serves every payment that might need it.
type scanSlot struct {
	turn   chan struct{}
	latest *scan
}

func newScanSlots() map[payment.Kind]*scanSlot {
	slots := map[payment.Kind]*scanSlot{}
	for _, kind := range payment.Kinds() {
		slots[kind] = &scanSlot{turn: make(chan struct{}, 1)}
	}
	return slots
}

// sharedScan returns a scan that sought this payment up to a time, and makes one
// if the latest did not.
func (s *step) sharedScan(ctx context.Context, through time.Time) (*scan, error) {
	slot := s.scans[s.p.Kind]
	select {
	case slot.turn <- struct{}{}:
		defer func() { <-slot.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if latest := slot.latest; latest != nil && !latest.through.Before(through) {
		if _, sought := latest.refs[s.p.ID]; sought {
			return latest, nil
		}
	}

	others, err := s.store.NotKnownAtProvider(ctx, s.p.Kind, s.p.CreatedAt.Add(-s.config.KeyWindow), maxSought)
	if err != nil {
		return nil, err
	}
	next := &scan{refs: map[payment.ID][]string{s.p.ID: nil}, through: s.store.Now()}
	oldest := s.p.CreatedAt
	for _, other := range others {
		next.refs[other.ID] = nil
		if other.CreatedAt.Before(oldest) {
			oldest = other.CreatedAt
		}
	}
	query := provider.Query{Kind: s.p.Kind, From: oldest.Add(-MaxClockSkew)}
	if end := through.Add(MaxClockSkew); end.Before(next.through) {
		next.through, query.To = through, end
	}
	if err := s.fill(ctx, next, query); err != nil {
		return nil, err
	}
	slot.latest = next
	return next, nil
}

// fill reads every page of a list into a scan. Each page names the next, and a
// checkout may be waiting, so a long list is read in parts by time.
func (s *step) fill(ctx context.Context, into *scan, query provider.Query) error {
	var mu sync.Mutex
	visit := func(object payment.Object) {
		mu.Lock()
		defer mu.Unlock()
		if refs, sought := into.refs[object.PaymentID]; sought {
			into.refs[object.PaymentID] = append(refs, object.Ref)
		}
	}
	if query.From.IsZero() {
		return s.eachListed(ctx, query, visit)
	}
	var newest time.Time
	next, err := s.visitPage(ctx, query, func(object payment.Object) {
		newest = cmp.Or(newest, object.CreatedAt)
		visit(object)
	})
	if err != nil || next == "" {
		return err
	}
	return s.readParts(ctx, split(query, newest), visit)
}

// readParts reads them all at once. If one fails the others stop after their present page,
// and not in the middle of a call, which the pacer would count as failed.
func (s *step) readParts(ctx context.Context, parts []provider.Query, visit func(payment.Object)) error {
	var reading errgroup.Group
	var failed atomic.Bool
	for _, part := range parts {
		reading.Go(func() (err error) {
			defer func() {
				// The job cannot recover from a panic in another goroutine.
				if cause := recover(); cause != nil {
					err = fmt.Errorf("panic in a scan: %v\n%s", cause, debug.Stack())
				}
				failed.CompareAndSwap(false, err != nil)
			}()
			for more := true; more && !failed.Load(); more = part.Cursor != "" {
				if part.Cursor, err = s.visitPage(ctx, part, visit); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return reading.Wait()
}

// split covers a query with parts of equal length up to its newest object. They share their ends.
func split(query provider.Query, newest time.Time) (parts []provider.Query) {
	length := max(newest.Sub(query.From), 0)/scanParts + time.Second
	for query.From.Add(length).Before(newest) {
		part := query
		part.To = query.From.Add(length)
		parts, query.From = append(parts, part), part.To
	}
	return append(parts, query)
}

func (s *step) eachListed(ctx context.Context, query provider.Query, visit func(payment.Object)) (err error) {
	for {
		if query.Cursor, err = s.visitPage(ctx, query, visit); err != nil || query.Cursor == "" {
			return err
		}
	}
}

// visitPage returns the cursor of the next page, or "" after the last.
func (s *step) visitPage(ctx context.Context, query provider.Query, visit func(payment.Object)) (next string, _ error) {
	for attempt := 1; ; attempt++ {
		page, err := gated(ctx, s, provider.List, func() (provider.Page[payment.Object], error) { return s.provider.List(ctx, query) })
		if err == nil {
			for _, object := range page.Items {
				visit(object)
			}
			return page.Next, nil
		}
		if attempt == pageAttempts || provider.Explain(err).Disconnected {
			return "", err
		}
	}
}
