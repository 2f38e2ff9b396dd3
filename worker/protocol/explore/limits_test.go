package explore

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/payment"
)

// "Not covered" in docs/guarantees.md lists these. When one stops failing, make it a scenario and take it off that list.
func TestAnErasedKeyOrReferenceCanBePaidOnAnotherAccount(t *testing.T) {
	t.Parallel()
	var (
		payout  = outgoing(payment.Payout, instant)
		unique  = payout.withUniqueReference()
		moved   = []order{charge(instant).asSeller().orWith(noSeller)}
		restore = bounds{restores: 1}
	)
	for name, tc := range map[string]struct {
		scenario scenario
		want     breach
	}{
		"many sellers":                    {scenario{orders: moved, bounds: restore, sellerInUse: true, manySellers: true}, paidTwice},
		"a seller that has left":          {scenario{orders: moved, bounds: bounds{disconnects: 1, restores: 1}, sellerInUse: true}, paidTwice},
		"a key's payout on its way":       {scenario{orders: []order{payout.asSeller().orWith(noSeller)}, bounds: restore, sellerInUse: true}, paidTwice},
		"a reference's payout on its way": {scenario{orders: []order{unique.asSeller(), unique}, bounds: restore, sellerInUse: true}, referencePaidTwice},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			skipIfTooLarge(t, tc.scenario)
			tc.scenario.stopAt = tc.want
			found, err := explore(tc.scenario, realCode())
			require.NoError(t, err)
			assert.Contains(t, found.traces, tc.want)
			t.Logf("%d states\n%s", found.states, found.traces[tc.want])
		})
	}
}
