package store

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"
)

const (
	maxBatch     = 256
	longestPause = 200 * time.Millisecond
)

// result is one item's share of a batch.
type result[Out any] struct {
	value Out
	err   error
}

// batcher is group commit without a timer: one batch runs at a time, and the
// next takes whatever arrived meanwhile. A lone caller never waits.
type batcher[In, Out any] struct {
	// run returns one result for each input, or an error for all of them.
	run func(context.Context, []In) ([]result[Out], error)

	mu       sync.Mutex
	waiting  []*call[In, Out]
	draining bool
	// crowded says that the last batch was shared. Only the drain uses it.
	crowded bool
}

type call[In, Out any] struct {
	in        In
	abandoned <-chan struct{}
	done      chan result[Out]
}

// do runs one item as part of a batch, and again while its row is locked. If
// ctx ends first, the item may still run.
func (b *batcher[In, Out]) do(ctx context.Context, in In) (Out, error) {
	var none Out
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		select {
		case r := <-b.submit(ctx, in):
			if !errors.Is(r.err, errBusy) {
				return r.value, r.err
			}
		case <-ctx.Done():
			return none, ctx.Err()
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return none, fmt.Errorf("%w: %w", errBusy, ctx.Err())
		}
	}
}

func (b *batcher[In, Out]) submit(ctx context.Context, in In) <-chan result[Out] {
	c := &call[In, Out]{in: in, abandoned: ctx.Done(), done: make(chan result[Out], 1)}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = append(b.waiting, c)
	if !b.draining {
		b.draining = true
		go b.drain(context.WithoutCancel(ctx))
	}
	return c.done
}

func (b *batcher[In, Out]) drain(ctx context.Context) {
	for {
		if b.crowded {
			// The callers that are ready to run can join in, at no cost in time.
			runtime.Gosched()
		}
		calls := b.take()
		if len(calls) == 0 {
			return
		}
		b.crowded = len(calls) > 1
		b.flush(ctx, calls)
	}
}

// take returns the next batch, and ends the drain if there is none.
func (b *batcher[In, Out]) take() []*call[In, Out] {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = slices.DeleteFunc(b.waiting, func(c *call[In, Out]) bool {
		select {
		case <-c.abandoned:
			return true
		default:
			return false
		}
	})
	n := min(len(b.waiting), maxBatch)
	calls := slices.Clone(b.waiting[:n])
	b.waiting, b.draining = slices.Delete(b.waiting, 0, n), n > 0
	return calls
}

// flush halves a batch that the database rejects, until the bad item is alone.
func (b *batcher[In, Out]) flush(ctx context.Context, calls []*call[In, Out]) {
	results, err := b.attempt(ctx, calls)
	if err != nil && len(calls) > 1 && !Unavailable(err) {
		b.flush(ctx, calls[:len(calls)/2])
		b.flush(ctx, calls[len(calls)/2:])
		return
	}
	for i, c := range calls {
		if err != nil {
			c.done <- result[Out]{err: err}
		} else {
			c.done <- results[i]
		}
	}
}

func (b *batcher[In, Out]) attempt(ctx context.Context, calls []*call[In, Out]) (_ []result[Out], err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: panic: %v\n%s", errDefect, cause, debug.Stack())
		}
	}()
	inputs := make([]In, len(calls))
	for i, c := range calls {
		inputs[i] = c.in
	}
	return b.run(ctx, inputs)
}
