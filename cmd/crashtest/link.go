package main

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
)

// link is a stretch of network that can fail: a TCP proxy on loopback.
type link struct {
	listener net.Listener
	// target is nil while there is nothing at the far end.
	target atomic.Pointer[string]

	mu    sync.Mutex
	conns map[*net.TCPConn]struct{}
	// flowing is closed unless the link is a black hole.
	flowing chan struct{}
}

func listenOnLoopback(ctx context.Context) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
}

// openLink serves until ctx ends.
func openLink(ctx context.Context, target *string) (*link, error) {
	listener, err := listenOnLoopback(ctx)
	if err != nil {
		return nil, err
	}
	l := &link{listener: listener, conns: map[*net.TCPConn]struct{}{}, flowing: make(chan struct{})}
	l.target.Store(target)
	close(l.flowing)
	context.AfterFunc(ctx, func() {
		_ = listener.Close()
		l.reset()
	})
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go l.carry(ctx, conn)
		}
	}()
	return l, nil
}

func (l *link) addr() string { return l.listener.Addr().String() }

// reset breaks every connection at both ends. New ones work.
func (l *link) reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for conn := range l.conns {
		_ = conn.SetLinger(0)
		_ = conn.Close()
	}
}

// blackHole lets nothing through, not even a close, until heal is called. What
// was sent meanwhile then arrives late, as TCP would have it.
func (l *link) blackHole() (heal func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	flowing := make(chan struct{})
	l.flowing = flowing
	return func() { close(flowing) }
}

func (l *link) awaitFlow() {
	l.mu.Lock()
	flowing := l.flowing
	l.mu.Unlock()
	<-flowing
}

func (l *link) carry(ctx context.Context, near net.Conn) {
	defer l.track(near)()
	l.awaitFlow()
	target := l.target.Load()
	if target == nil {
		return
	}
	far, err := new(net.Dialer).DialContext(ctx, "tcp", *target)
	if err != nil {
		return
	}
	defer l.track(far)()
	var back sync.WaitGroup
	back.Go(func() { l.pump(near, far) })
	l.pump(far, near)
	back.Wait()
}

func (l *link) pump(to, from net.Conn) {
	defer to.Close()
	buffer := make([]byte, 16<<10)
	for {
		n, readErr := from.Read(buffer)
		l.awaitFlow()
		if _, err := to.Write(buffer[:n]); err != nil || readErr != nil {
			return
		}
	}
}

// track puts a connection within reach of reset until it is released.
func (l *link) track(conn net.Conn) (release func()) {
	tcp := conn.(*net.TCPConn)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns[tcp] = struct{}{}
	return func() {
		_ = tcp.Close()
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.conns, tcp)
	}
}
