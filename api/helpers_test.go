package api_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/api"
	"github.com/payonce/payonce/internal/harness"
	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
	"github.com/payonce/payonce/provider/sim"
)

const (
	charges       = "/v1/charges"
	captures      = "/v1/captures"
	cancellations = "/v1/cancellations"
	refunds       = "/v1/refunds"
	payouts       = "/v1/payouts"
	transfers     = "/v1/transfers"

	plainCharge = `{"amount": 4200, "currency": "usd", "paymentMethodToken": "tok_abc123"}`
	plainPayout = `{"amount": 900, "currency": "usd"}`

	replayedHeader = "Idempotent-Replayed"
)

var (
	heldCharge       = extend(plainCharge, `"capture": false`)
	declinedCharge   = chargeWith(sim.TokenDeclined)
	challengedCharge = extend(chargeWith(sim.TokenAuthenticationRequired), `"returnUrl": "https://shop.example/return"`)
)

func chargeWith(token string) string { return strings.Replace(plainCharge, "tok_abc123", token, 1) }

// extend adds members to a JSON object.
func extend(object string, members ...string) string {
	return strings.Join(append([]string{strings.TrimSuffix(object, "}")}, members...), ", ") + "}"
}

// against is the body of a request about a charge.
func against(charge payment.View, members ...string) string {
	return extend(`{"chargeId": "`+charge.ID+`"}`, members...)
}

func nthKey(i int) string { return fmt.Sprint("key-", i) }

// assertMoved checks the simulator's whole record, in lines like "charge 4200 usd".
func assertMoved(t *testing.T, s *harness.System, want ...string) {
	t.Helper()
	var moved []string
	for m := range s.Simulator.EachMovement() {
		line := fmt.Sprintf("%s %d %s", m.Kind, m.Amount, m.Currency)
		if m.Returned {
			line += " returned"
		}
		moved = append(moved, line)
	}
	assert.ElementsMatch(t, want, moved, "the simulator's record")
}

// assertProblem checks an error, and all that every error must have.
func assertProblem(t *testing.T, answer harness.Answer, status int, code string) {
	t.Helper()
	assert.Equal(t, status, answer.Status, answer.Body)
	assert.Equal(t, "application/problem+json", answer.Header.Get("Content-Type"))
	assert.NotEmpty(t, answer.Header.Get("Request-Id"))
	assert.Equal(t, code, answer.Problem.Code)
	assert.Equal(t, status, answer.Problem.Status)
	assert.NotEmpty(t, answer.Problem.Detail)
}

// assertReplays checks that an answer is a byte-for-byte replay of another.
func assertReplays(t *testing.T, first, again harness.Answer) {
	t.Helper()
	assert.Equal(t, first.Status, again.Status)
	assert.Equal(t, first.Body, again.Body)
	assert.Equal(t, "true", again.Header.Get(replayedHeader))
	assert.Equal(t, first.Payment.StatusURL, again.Header.Get("Location"))
}

// atOnce sends n requests at the same moment.
func atOnce(n int, send func(i int) harness.Answer) []harness.Answer {
	answers, start := make([]harness.Answer, n), make(chan struct{})
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() {
			<-start
			answers[i] = send(i)
		})
	}
	close(start)
	group.Wait()
	return answers
}

// inBackground sends a request, and delivers its answer when it comes.
func inBackground(send func() harness.Answer) <-chan harness.Answer {
	answer := make(chan harness.Answer, 1)
	go func() { answer <- send() }()
	return answer
}

// soleWinner returns the one payment that was accepted. Every other answer must
// be one of losing: a problem's code, or "" for a replayed success.
func soleWinner(t *testing.T, answers []harness.Answer, losing ...string) payment.View {
	t.Helper()
	var accepted []payment.View
	for _, answer := range answers {
		if answer.Status == http.StatusAccepted {
			accepted = append(accepted, answer.Payment)
		} else {
			assert.Contains(t, losing, answer.Problem.Code, answer.Body)
		}
	}
	require.Len(t, accepted, 1)
	return accepted[0]
}

func waitFor(t *testing.T, what string, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, harness.Patience, 20*time.Millisecond, what)
}

func awaitArrival(t *testing.T, gate *sim.Gate) {
	t.Helper()
	waitFor(t, "a call to reach the gate", func() bool { return gate.Count() > 0 })
}

// skipAhead advances the clock, and does at once what a worker soon would.
func skipAhead(t *testing.T, s *harness.System, d time.Duration) {
	t.Helper()
	s.Advance(d)
	waitFor(t, "the new day's partitions", func() bool { return s.Store.AddKeyPartitions(t.Context()) == nil })
}

func eventsOf(t *testing.T, a *harness.API, p payment.View) []payment.Event {
	t.Helper()
	answer := a.Get(p.StatusURL + "/events")
	require.Equal(t, http.StatusOK, answer.Status, answer.Body)
	var list struct {
		Data []payment.Event `json:"data"`
	}
	require.NoError(t, json.Unmarshal([]byte(answer.Body), &list))
	return list.Data
}

// statusesOf lists the statuses that a payment has had.
func statusesOf(t *testing.T, a *harness.API, p payment.View) []payment.Status {
	t.Helper()
	var statuses []payment.Status
	for _, event := range eventsOf(t, a, p) {
		if event.Type != payment.EventCallFailed {
			statuses = append(statuses, event.Status)
		}
	}
	return statuses
}

func execSQL(t *testing.T, conn *pgx.Conn, sql string) {
	t.Helper()
	_, err := conn.Exec(t.Context(), sql)
	require.NoError(t, err)
}

// countRows counts the rows of a FROM clause.
func countRows(t *testing.T, conn *pgx.Conn, from string) int {
	t.Helper()
	var n int
	assert.NoError(t, conn.QueryRow(t.Context(), "SELECT count(*) FROM "+from).Scan(&n))
	return n
}

// ownServer is an API that the test can look inside, and a client for it.
type ownServer struct {
	*api.Server
	client   *harness.API
	shutDown func()
}

func startOwnServer(t *testing.T, s *harness.System, verifier provider.Verifier) ownServer {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	server := api.New(s.Store, api.Config{KeyRetention: s.KeyRetention, Verifier: verifier, Logger: slog.New(slog.DiscardHandler)})
	ctx, cancel := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() { assert.NoError(t, server.Serve(ctx, listener)) })
	t.Cleanup(serving.Wait)

	client := s.StartAPI()
	require.NoError(t, client.Stop())
	client.URL = "http://" + listener.Addr().String()
	return ownServer{Server: server, client: client, shutDown: cancel}
}
