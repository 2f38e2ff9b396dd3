package catchup_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/recovery"
	"github.com/payonce/payonce/internal/testkit/harness"
	"github.com/payonce/payonce/internal/testkit/testdb"
	"github.com/payonce/payonce/provider"
)

func TestMain(m *testing.M) { os.Exit(testdb.Main(m)) }

// payAndErase pays n charges, and a day later puts a backup from before them in place.
func payAndErase(t *testing.T, n int) *harness.System {
	t.Helper()
	s := harness.New(t, harness.Options{})
	s.Erase(func(api *harness.API) { s.AwaitPaidOnce(api, api.SubmitCharges("order", n)...) })
	s.Advance(25 * time.Hour)
	return s
}

func assertRepeatsMoveNothing(t *testing.T, s *harness.System, n int) {
	t.Helper()
	api := s.StartAPI()
	s.AwaitPaidOnce(api, api.SubmitCharges("order", n)...)
	assert.Equal(t, n, s.Simulator.MovementCount())
}

// onePage lists no page that has anything on it, but for the one at its cursor.
type onePage struct {
	provider.Provider

	cursor string
}

func (o onePage) List(ctx context.Context, query provider.Query) (provider.Page[payment.Object], error) {
	page, err := o.Provider.List(ctx, query)
	if len(page.Items) > 0 && query.Cursor != o.cursor {
		return provider.Page[payment.Object]{}, provider.Explain(errors.New("no more pages"))
	}
	return page, err
}

func TestLongPassEndsThoughEachWorkerReadsOnePage(t *testing.T) {
	t.Parallel()
	s := payAndErase(t, 250)
	var cursor string
	s.Wrap = func(p provider.Provider) provider.Provider { return onePage{p, cursor} }
	for _, progress := range []string{"count(*) = 100", "count(*) = 200"} {
		worker := s.StartWorker()
		s.AwaitSQL("SELECT " + progress + " FROM recovered_records")
		s.AwaitSQL("SELECT cursor = (SELECT min(ref) FROM recovered_records) FROM recovery_lists WHERE kind = 'charge'")
		require.NoError(t, worker.Stop())
		cursor = s.Column("SELECT min(ref) FROM recovered_records")[0]
		s.RunSQL("UPDATE recovery SET epoch = 'another restart'")
	}

	s.StartWorker()

	assertRepeatsMoveNothing(t, s, 250)
}

func TestSnapshotOfMemoryIsABreakThoughItsClockStoodStill(t *testing.T) {
	t.Parallel()
	s := payAndErase(t, 2)
	s.RunSQL("UPDATE recovery SET epoch = payonce_epoch(), checked_at = now()")

	s.StartWorker()

	assertRepeatsMoveNothing(t, s, 2)
}

func TestNoRoundBeginsWhileARestoreIsStillLoading(t *testing.T) {
	t.Parallel()
	s := payAndErase(t, 2)
	s.RunSQL("CREATE TABLE loaded_later AS SELECT * FROM recovery_lists", "DELETE FROM recovery_lists")
	require.NoError(t, s.Recovery.Check(t.Context(), recovery.Moment{ProviderNow: s.Now(), LongestCall: time.Minute}))
	s.RunSQL("INSERT INTO recovery_lists SELECT * FROM loaded_later")

	s.StartWorker()

	assertRepeatsMoveNothing(t, s, 2)
}

func TestOneProvidersManySellersLeaveAnothersFewAwaited(t *testing.T) {
	t.Parallel()
	s := harness.New(t, harness.Options{})
	for name, sellers := range map[payment.ProviderName]int{"": 10, "eu": 11} {
		require.NoError(t, s.Recovery.AddProvider(t.Context(), name))
		for i := range sellers {
			seller := recovery.Owner{Provider: name, ConnectedAccount: fmt.Sprint("acct_", i)}
			require.NoError(t, s.Recovery.AddConnected(t.Context(), seller, s.Now()))
			require.NoError(t, s.Recovery.SetMarked(t.Context(), seller))
		}
	}
	s.RunSQL("UPDATE recovery SET epoch = 'before a restart'")

	require.NoError(t, s.Recovery.Check(t.Context(), recovery.Moment{ProviderNow: s.Now(), LongestCall: time.Minute}))

	assert.Equal(t, []string{":true", "eu:false"}, s.Column("SELECT DISTINCT provider || ':' || awaited FROM recovery_lists WHERE connected_account <> '' ORDER BY 1"))
}
