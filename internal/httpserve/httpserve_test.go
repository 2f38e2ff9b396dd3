package httpserve_test

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/httpserve"
)

// pipes is a listener in memory, so that timeouts pass in simulated time.
type pipes struct {
	conns chan net.Conn
	close func()
}

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p.conns; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error { p.close(); return nil }
func (pipes) Addr() net.Addr { return &net.UnixAddr{} }

// connect serves one client. The handler reads the body and takes its time.
func connect(t *testing.T, handling time.Duration) (client net.Conn, stop func() error) {
	t.Helper()
	client, server := net.Pipe()
	conns, served := make(chan net.Conn), make(chan error)
	handler := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		select {
		case <-time.After(handling):
		case <-r.Context().Done():
		}
	})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		served <- httpserve.Run(ctx, pipes{conns, sync.OnceFunc(func() { close(conns) })}, handler, slog.New(slog.DiscardHandler))
	}()
	conns <- server
	stop = sync.OnceValue(func() error { cancel(); return <-served })
	t.Cleanup(func() { assert.NoError(t, stop()) })
	return client, stop
}

const get = "GET / HTTP/1.1\r\nHost: payonce\r\n\r\n"

func TestSlowAndIdleClientsAreDisconnected(t *testing.T) {
	t.Parallel()
	for name, client := range map[string]struct {
		sends, trickles string
		after           time.Duration
	}{
		"silent":       {after: 5 * time.Second},
		"slow headers": {sends: "GET / HTTP/1.1\r\nHost: ", trickles: "x", after: 5 * time.Second},
		"slow body":    {sends: "POST / HTTP/1.1\r\nHost: payonce\r\nContent-Length: 999\r\n\r\n", trickles: "x", after: 10 * time.Second},
		"idle":         {sends: get, after: 75 * time.Second},
		"huge headers": {sends: "GET / HTTP/1.1\r\nHost: " + strings.Repeat("x", 32<<10)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				conn, _ := connect(t, 0)
				began := time.Now()
				var writing sync.WaitGroup
				defer writing.Wait()
				writing.Go(func() {
					for text := client.sends; text != ""; text = client.trickles {
						if _, err := io.WriteString(conn, text); err != nil {
							return
						}
						time.Sleep(700 * time.Millisecond)
					}
				})
				_, err := io.ReadAll(conn)
				require.NoError(t, err)
				assert.WithinDuration(t, began.Add(client.after), time.Now(), time.Second)
			})
		})
	}
}

func TestAClientThatDoesNotReadIsDisconnected(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		conn, _ := connect(t, 0)
		_, err := io.WriteString(conn, get)
		require.NoError(t, err)
		time.Sleep(51 * time.Second)
		answer, err := io.ReadAll(conn)
		require.NoError(t, err)
		assert.Empty(t, answer)
	})
}

func TestStoppingWaitsForARequestButNotForEver(t *testing.T) {
	t.Parallel()
	for handling, answered := range map[time.Duration]bool{5 * time.Second: true, time.Hour: false} {
		synctest.Test(t, func(t *testing.T) {
			conn, stop := connect(t, handling)
			_, err := io.WriteString(conn, get)
			require.NoError(t, err)
			synctest.Wait()
			began := time.Now()
			go func() { assert.NoError(t, stop()) }()
			answer, err := io.ReadAll(conn)
			require.NoError(t, err)
			assert.Equal(t, answered, strings.HasPrefix(string(answer), "HTTP/1.1 200"))
			assert.Less(t, time.Since(began), 10*time.Second)
			time.Sleep(time.Second)
		})
	}
}
