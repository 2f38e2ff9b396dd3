package webhook

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestRetryDelay(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		age         time.Duration
		retryAfter  string
		least, most time.Duration
	}{
		{-time.Minute, "", time.Second, 2 * time.Second},
		{0, "-5", time.Second, 2 * time.Second},
		{0, "soon", time.Second, 2 * time.Second},
		{0, "90", 90 * time.Second, 90 * time.Second},
		{0, "99999999999999999999", time.Hour, time.Hour},
		{4 * time.Minute, "1", time.Minute, 2 * time.Minute},
		{RetryPeriod, "", 30 * time.Minute, time.Hour},
	} {
		delay := retryDelay(test.age, retryAfter(http.Header{"Retry-After": {test.retryAfter}}))
		assert.GreaterOrEqual(t, delay, test.least, test)
		assert.LessOrEqual(t, delay, test.most, test)
	}
}
