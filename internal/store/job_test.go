package store_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/harness"
	"github.com/payonce/payonce/jobs"
)

// Jobs are inserted without River's client, so this holds them to its format.
func TestRiverIsWokenForAJobAndReadsIt(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	worked, workers := make(chan *river.Job[jobs.Payment], 1), river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, job *river.Job[jobs.Payment]) error {
		worked <- job
		return nil
	}))
	client, err := river.NewClient(s.Store.JobDriver(), &river.Config{
		Workers: workers, Queues: map[string]river.QueueConfig{jobs.QueueSend: {MaxWorkers: 10}},
		FetchPollInterval: time.Hour, Logger: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	require.NoError(t, client.Start(t.Context()))
	t.Cleanup(func() { <-client.Stopped() })

	// River fetches once as it starts, which could find the first.
	for _, key := range []string{"first", "second"} {
		p := s.accept(key, chargeRequest(1))
		select {
		case job := <-worked:
			assert.Equal(t, jobs.Payment{ID: p.ID.String()}, job.Args)
			assert.Equal(t, 1, job.MaxAttempts)
			assert.Equal(t, int(jobs.PriorityUsual), job.Priority)
		case <-time.After(harness.Patience):
			require.FailNow(t, "River was not woken", key)
		}
	}
}
