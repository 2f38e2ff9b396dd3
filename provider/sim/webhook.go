package sim

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// maxDeliveries bounds the events in flight. Any more are dropped, which a
	// receiver must survive at Stripe too.
	maxDeliveries   = 256
	deliveryTries   = 4
	deliveryTimeout = 10 * time.Second
	// eventAPIVersion is older than any client's, as an endpoint's often is.
	eventAPIVersion = "2024-06-20"
)

type eventJSON struct {
	ID         string `json:"id"`
	Object     string `json:"object"`
	APIVersion string `json:"api_version"`
	Created    int64  `json:"created"`
	Livemode   bool   `json:"livemode"`
	Type       string `json:"type"`
	Data       struct {
		Object jsontext.Value `json:"object"`
	} `json:"data"`
}

// announce sends the event for a change. Events race each other and the answer
// to the call that caused them.
func (s *Server) announce(previous, o *object) {
	url := s.webhookURL
	if url == "" || o.Deleted {
		return
	}
	s.deliveries.TryGo(func() error {
		event := eventJSON{
			ID: "evt_" + rand.Text(), Object: "event", APIVersion: eventAPIVersion,
			Created: s.cfg.Now().Unix(), Type: eventType(previous, o),
		}
		event.Data.Object = render(o)
		body := encode(event)
		for try := 1; !s.deliver(url, body) && try < deliveryTries; try++ {
			select {
			case <-time.After(time.Duration(try) * time.Second):
			case <-s.ctx.Done():
				return nil
			}
		}
		return nil
	})
}

func eventType(previous, o *object) string {
	what := string(o.Status)
	switch {
	case previous == nil:
		what = "created"
	case o.Status == RequiresPaymentMethod:
		what = "payment_failed"
	case o.Status == RequiresCapture:
		what = "amount_capturable_updated"
	case o.Kind != Intent && o.Status != Failed && o.Status != Paid:
		what = "updated"
	}
	if o.Kind == Dispute {
		return "charge.dispute." + what
	}
	return o.Kind.String() + "." + what
}

func (s *Server) deliver(url string, body []byte) (acknowledged bool) {
	ctx, cancel := context.WithTimeout(s.ctx, deliveryTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return false
	}
	now := time.Now().Unix()
	mac := hmac.New(sha256.New, []byte(s.cfg.WebhookSecret))
	mac.Write(fmt.Appendf(nil, "%d.%s", now, body))
	req.Header.Set("Stripe-Signature", fmt.Sprintf("t=%d,v1=%x", now, mac.Sum(nil)))
	req.Header.Set("Content-Type", "application/json")
	resp, err := s.webhooks.RoundTrip(req)
	if err != nil {
		return false
	}
	_ = resp.Body.Close()
	return resp.StatusCode/100 == 2
}
