package pg_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/testkit/testdb"
)

func TestPromotedHostIsUsedThoughItIsSlowToConnectTo(t *testing.T) {
	t.Parallel()
	pair := testdb.NewPair(t, map[string]string{"fsync": "off"})
	pair.Promote()
	execute(t, open(t, pair.Standby.URL()).Disposable, "CREATE TABLE only_on_the_promoted ()")
	pair.SlowLogins(pair.Standby)
	db := open(t, pair.URL(pair.Primary, pair.Standby))

	require.EventuallyWithT(t, func(c *assert.CollectT) {
		db.Reconnect()
		_, err := db.Disposable.Exec(t.Context(), "TABLE only_on_the_promoted")
		assert.NoError(c, err)
	}, time.Minute, 100*time.Millisecond)
}
