package sim_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/provider/sim"
)

func TestBlockedAccount(t *testing.T) {
	t.Parallel()
	for _, beforeKey := range []bool{false, true} {
		r := start(t, sim.Config{BlockBeforeKey: beforeKey})
		id := r.intent("")
		r.SetAccountBlocked(true)
		for _, refused := range []reply{r.post("/v1/payment_intents", "", newIntent), r.confirm(id, "k", "pm_card_visa")} {
			assert.Equal(t, http.StatusBadRequest, refused.code)
			assert.Equal(t, "testmode_charges_only", refused.Error.Code)
		}
		assert.Empty(t, r.Movements())

		r.SetAccountBlocked(false)
		assert.Equal(t, !beforeKey, r.confirm(id, "k", "pm_card_visa").replayed)
		r.confirm(id, "next", "pm_card_visa")
		assert.Len(t, r.Movements(), 1)
	}
}

func TestCaptureOutsideClosesTheHold(t *testing.T) {
	t.Parallel()
	r := start(t, sim.Config{})
	id := r.intent("&capture_method=manual")
	r.confirm(id, "", "pm_card_visa")

	require.ErrorContains(t, r.CaptureOutside(id, 4201), "4200")
	require.NoError(t, r.CaptureOutside(id, 500))

	assert.Equal(t, "payment_intent_unexpected_state", r.act(id, "capture", "amount_to_capture=4200").Error.Code)
	require.Len(t, r.Movements(), 1)
	assert.EqualValues(t, 500, r.Movements()[0].Amount)
}

func TestCaptureMergesItsMetadataUnlessItIsRefused(t *testing.T) {
	t.Parallel()
	r := start(t, sim.Config{})
	id := r.intent("&capture_method=manual&metadata[kept]=1&metadata[removed]=2")
	r.confirm(id, "", "pm_card_visa")
	var tooMany strings.Builder
	for i := range 49 {
		fmt.Fprintf(&tooMany, "&metadata[k%d]=v", i)
	}

	assert.Equal(t, "metadata", r.act(id, "capture", "amount_to_capture=100"+tooMany.String()).Error.Param)
	r.act(id, "capture", "amount_to_capture=4201&metadata[refused]=3")
	r.act(id, "capture", "metadata[added]=4&metadata[removed]=")

	require.Len(t, r.Movements(), 1)
	assert.Equal(t, map[string]string{"kept": "1", "added": "4"}, r.Movements()[0].Metadata)
}

func TestSlowCaptureSettlesOrFailsEitherWay(t *testing.T) {
	t.Parallel()
	r := start(t, sim.Config{SettleAfter: time.Hour})
	for want, decide := range map[sim.Status]func(string) error{
		sim.Succeeded: r.Settle, sim.RequiresPaymentMethod: r.Fail, sim.RequiresCapture: r.FailCapture,
	} {
		id := r.intent("&capture_method=manual")
		assert.Equal(t, sim.RequiresCapture, r.confirm(id, "", sim.TokenSlowCapture).Status)
		assert.Equal(t, sim.Processing, r.act(id, "capture", "amount_to_capture=900").Status)
		require.NoError(t, decide(id))
		assert.Equal(t, want, r.status(id))
	}
	require.Len(t, r.Movements(), 1)
	assert.EqualValues(t, 900, r.Movements()[0].Amount)
}

func TestObjectShowsWhatItWasGivenAndReadsAreCounted(t *testing.T) {
	t.Parallel()
	r := start(t, sim.Config{})
	id := r.intent("&receipt_email=a@shop.example&shipping[name]=Ann&shipping[address][city]=Oslo")
	r.confirm(id, "", "pm_card_visa&off_session=true")
	refund := r.post("/v1/refunds", "", "reason=duplicate&payment_intent="+id).ID
	r.read(id)
	r.read(id)

	o, _ := r.Object(id)
	assert.Equal(t, "pm_card_visa", o.PaymentMethod)
	assert.Equal(t, url.Values{
		"receipt_email": {"a@shop.example"}, "shipping[name]": {"Ann"}, "shipping[address][city]": {"Oslo"}, "off_session": {"true"},
	}, o.Params)
	o, _ = r.Object(refund)
	assert.Equal(t, "duplicate", o.Params.Get("reason"))
	assert.Equal(t, []int{2, 0}, []int{r.Reads(id), r.Reads(refund)})
}
