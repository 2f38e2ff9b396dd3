package store_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/store"
)

func (s *shop) acceptMany(n int) {
	s.t.Helper()
	drafts := make([]payment.Payment, n)
	for i := range drafts {
		drafts[i] = s.draft(fmt.Sprint(i), chargeRequest(1))
	}
	_, errs := s.Store.AcceptTogether(s.t.Context(), drafts...)
	require.NoError(s.t, errs[0])
}

func TestAWorkerVacuumsTheJobsThatItHasEnded(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.RunSQL("ALTER TABLE river_job SET (autovacuum_enabled = false)")
	const vacuums = "SELECT vacuum_count::text FROM pg_stat_user_tables WHERE relname = 'river_job'"
	require.NoError(t, s.Store.VacuumJobs(t.Context()))
	require.Equal(t, []string{"0"}, s.column(vacuums))

	s.acceptMany(store.VacuumAfter)
	s.StartWorker()

	s.AwaitSQL("SELECT (" + vacuums + ") <> '0'")
	s.AwaitSQL("SELECT bool_and(status = 'succeeded') FROM payments")
	assert.Equal(t, store.VacuumAfter, s.Simulator.MovementCount())
}

func TestABacklogAfterALullIsWorked(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	const fill = `INSERT INTO river_job (kind, queue, priority, max_attempts, args)
		SELECT 'payment', 'send', 3, 1, jsonb_build_object('id', md5(n::text)) FROM generate_series(1, %d) n`
	s.RunSQL("ALTER TABLE river_job SET (autovacuum_enabled = false)",
		fmt.Sprintf(fill, 2000), "DELETE FROM river_job", "VACUUM (TRUNCATE OFF) river_job", fmt.Sprintf(fill, 60_000))
	s.accept("behind the lull", chargeRequest(100))

	s.work()

	s.assertMoved(100)
}

func TestAWorkerAnalyzesTablesThatOutgrowTheirStatistics(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.RunSQL("ALTER TABLE river_job SET (autovacuum_enabled = false)", "ALTER TABLE payments SET (autovacuum_enabled = false)",
		"ANALYZE", "UPDATE deployment SET paused = true")
	s.StartWorker()
	s.AwaitSQL("SELECT EXISTS (SELECT FROM river_queue)")

	s.acceptMany(600)

	s.AwaitSQL("SELECT count(*) = 2 FROM pg_class WHERE relname IN ('river_job', 'payments') AND reltuples = 600")
}

func TestALockedTableIsNotReportedAsAnalyzed(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.RunSQL("ALTER TABLE river_job SET (autovacuum_enabled = false)", "ANALYZE")
	s.acceptMany(600)
	s.session("BEGIN; LOCK river_job IN SHARE UPDATE EXCLUSIVE MODE")

	assert.ErrorContains(t, s.Store.AnalyzeOutgrown(t.Context()), "lock timeout")
}

func TestAWorkerStartsThoughItCannotAnalyze(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.accept("beside the lock", chargeRequest(100))
	s.session("BEGIN; LOCK webhook_deliveries")

	s.work()

	s.assertMoved(100)
}
