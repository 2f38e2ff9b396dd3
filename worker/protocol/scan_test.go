package protocol_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/testkit/harness"
	"github.com/payonce/payonce/provider"
	"github.com/payonce/payonce/provider/sim"
)

// partsWitness notes the payouts that each part of a scan gets, by where the part begins.
type partsWitness struct {
	provider.Provider

	mu     sync.Mutex
	calls  int
	listed map[string]time.Time
}

func (w *partsWitness) List(ctx context.Context, query provider.Query) (provider.Page[payment.Object], error) {
	page, err := w.Provider.List(ctx, query)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.calls++; w.calls == 1 {
		// The first page comes before the parts, which must cover it too.
		return page, err
	}
	for _, object := range page.Items {
		w.listed[object.Ref] = query.From
	}
	return page, err
}

func TestLongScanIsReadInPartsAndMissesNothing(t *testing.T) {
	t.Parallel()
	s := harness.New(t, harness.Options{})
	api := s.StartAPI()
	payout := api.Submit(payouts, "payout", harness.PlainPayout)
	for range 400 {
		_, err := s.Simulator.Plant(sim.Object{Kind: sim.Payout, Amount: 100})
		require.NoError(t, err)
		s.Advance(3 * time.Second)
	}
	s.Simulator.Inject(sim.Rule{Endpoint: sim.CreatePayout, Fault: sim.ErrorAfter, Times: 1})
	witness := &partsWitness{listed: map[string]time.Time{}}
	s.Wrap = func(p provider.Provider) provider.Provider {
		witness.Provider = p
		return witness
	}
	// With no break to catch up from, only the scan lists payouts.
	s.RunSQL("UPDATE recovery SET checked_at = now(), seen_until = '" + s.Now().Format(time.RFC3339) + "'")

	worker := s.StartWorker()
	s.AwaitPaidOnce(api, payout)
	require.NoError(t, worker.Stop())

	parts := map[time.Time]bool{}
	for _, from := range witness.listed {
		parts[from] = true
	}
	assert.Len(t, witness.listed, 401)
	assert.Greater(t, len(parts), 4)
}
