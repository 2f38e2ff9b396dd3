package main

import (
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// echoLink is a link to a server that says everything back.
func echoLink(t *testing.T) *link {
	t.Helper()
	listener, err := listenOnLoopback(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				_, _ = io.Copy(conn, conn)
			}()
		}
	}()
	l, err := openLink(t.Context(), new(listener.Addr().String()))
	require.NoError(t, err)
	return l
}

// connect returns a connection that has been seen to work.
func connect(t *testing.T, l *link) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", l.addr())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	say(t, conn)
	require.NoError(t, hear(conn, time.Minute))
	return conn
}

func say(t *testing.T, conn net.Conn) {
	t.Helper()
	_, err := conn.Write([]byte{1})
	require.NoError(t, err)
}

func hear(conn net.Conn, within time.Duration) error {
	_ = conn.SetReadDeadline(time.Now().Add(within))
	_, err := conn.Read(make([]byte, 1))
	return err
}

func TestBlackHoleDeliversLate(t *testing.T) {
	t.Parallel()
	l := echoLink(t)
	conn := connect(t, l)

	heal := l.blackHole()
	say(t, conn)
	require.ErrorIs(t, hear(conn, 200*time.Millisecond), os.ErrDeadlineExceeded)
	heal()
	require.NoError(t, hear(conn, time.Minute))
}

func TestResetBreaksOnlyOpenConnections(t *testing.T) {
	t.Parallel()
	l := echoLink(t)
	conn := connect(t, l)

	l.reset()
	err := hear(conn, time.Minute)
	require.Error(t, err)
	require.NotErrorIs(t, err, os.ErrDeadlineExceeded)
	connect(t, l)
}
