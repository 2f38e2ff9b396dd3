package sim_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/provider/sim"
)

// BenchmarkCharge makes a charge's two keyed calls with no network, and reports
// the memory that each charge keeps.
func BenchmarkCharge(b *testing.B) {
	s, err := sim.New(sim.Config{})
	require.NoError(b, err)
	post := func(path, key, form string) string {
		req, err := http.NewRequestWithContext(b.Context(), http.MethodPost, path, strings.NewReader(form))
		require.NoError(b, err)
		req.Header = http.Header{
			"Authorization": {"Bearer sk_test_any"}, "Content-Type": {"application/x-www-form-urlencoded"}, "Idempotency-Key": {key},
		}
		w := httptest.NewRecorder()
		s.ServeHTTP(w, req)
		id, _, _ := strings.Cut(strings.TrimPrefix(w.Body.String(), `{"id":"`), `"`)
		return id
	}
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}

	before := live()
	for i := 0; b.Loop(); i++ {
		name := fmt.Sprintf("ch_%032x", i)
		id := post("/v1/payment_intents", name+"-prepare", newIntent+"&metadata[payonce_id]="+name)
		post("/v1/payment_intents/"+id+"/confirm", name+"-send", "payment_method=pm_card_visa")
	}
	b.ReportMetric((live()-before)/float64(b.N), "kept-B/op")
	require.Equal(b, b.N, s.MovementCount())
}
