package sim_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/payonce/payonce/provider/sim"
)

func TestPayerAnswersAChallengeOnce(t *testing.T) {
	t.Parallel()
	for answer, want := range map[string]struct {
		status sim.Status
		moved  int
	}{"approve": {sim.Succeeded, 1}, "fail": {sim.RequiresPaymentMethod, 0}} {
		r := start(t, sim.Config{PublicURL: "http://sim.example/"})
		id := r.intent("&description=<script>alert(1)</script>")
		page := "/sim/challenge/" + id
		challenged := r.confirm(id, "", sim.TokenAuthenticationRequired+"&return_url="+url.QueryEscape("https://shop.example/done?order=7#top"))
		assert.Contains(t, challenged.body, `"url":"http://sim.example`+page+`"`)

		shown := r.get(page).body
		assert.Contains(t, shown, "42.00 USD")
		assert.Contains(t, shown, `value="`+answer+`"`)
		assert.Contains(t, shown, "&lt;script&gt;")
		assert.Equal(t, http.StatusBadRequest, r.post(page, "", "answer=maybe").code)

		answered := r.post(page, "", "answer="+answer)
		assert.Equal(t, http.StatusSeeOther, answered.code)
		assert.Regexp(t, `^https://shop\.example/done\?order=7&payment_intent=`+id+`&.*#top$`, answered.header.Get("Location"))

		assert.NotContains(t, r.post(page, "", "answer=approve").body, "<button")
		assert.Equal(t, want.status, r.status(id))
		assert.Equal(t, want.moved, r.MovementCount())
		assert.Equal(t, http.StatusNotFound, r.get(page+"0").code)
	}
}
