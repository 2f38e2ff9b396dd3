package store_test

import (
	"context"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/harness"
	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/store"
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

func TestAWorkerVacuumsTheJobsThatItHasEnded(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	const vacuums = "SELECT vacuum_count::text FROM pg_stat_user_tables WHERE relname = 'river_job'"
	require.NoError(t, s.Store.VacuumJobs(t.Context()))
	require.Equal(t, []string{"0"}, s.column(vacuums))

	drafts := make([]payment.Payment, store.VacuumAfter)
	for i := range drafts {
		drafts[i] = s.draft(fmt.Sprint(i), chargeRequest(1))
	}
	s.Store.AcceptTogether(t.Context(), drafts...)
	s.StartWorker()

	s.AwaitSQL("SELECT (" + vacuums + ") = '1'")
	assert.Equal(t, len(drafts), s.Simulator.MovementCount())
}
