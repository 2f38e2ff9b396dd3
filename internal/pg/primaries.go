package pg

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// A failed primary that comes back unfenced takes writes again, beside the standby
// that replaced it. A promotion begins a new timeline, so the later timeline is
// the one to use.

const (
	// surveyLifetime is how long an answer about the hosts serves new connections.
	surveyLifetime = time.Second
	// surveyWait is how long a host that does not answer can delay a connection. A later
	// answer counts from when it comes. A process's first survey has none to fall back on.
	surveyWait      = 500 * time.Millisecond
	firstSurveyWait = connectTimeout / 2
)

// hosts is the servers that a URL names.
type hosts struct {
	all []*host

	surveying  sync.Mutex
	surveyedAt time.Time
}

// host is one server, and what it last said.
type host struct {
	config *pgconn.Config

	mu   sync.Mutex
	said primary
}

// primary describes a server that is not a standby. The zero primary is none.
type primary struct {
	// timeline is eight hexadecimal digits, so later ones compare greater.
	timeline string
	// startedAt tells two servers from two ways to reach one.
	startedAt string
	// silent means that this is what the server said when it last answered.
	silent bool
}

// rivals reports whether the host rules a primary out. One that has fallen silent does
// so only by a later timeline, since it may be the same server before a restart.
func (h *host) rivals(other primary) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.said
	return p.timeline > other.timeline || p.timeline == other.timeline && p.startedAt != other.startedAt && !p.silent
}

// hostsOf gives each host a config of its own, with its fallback to no TLS if it has one.
func hostsOf(config *pgconn.Config) *hosts {
	h := &hosts{}
	first := &pgconn.FallbackConfig{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}
	for _, way := range append([]*pgconn.FallbackConfig{first}, config.Fallbacks...) {
		if i := slices.IndexFunc(h.all, func(o *host) bool { return o.config.Host == way.Host && o.config.Port == way.Port }); i >= 0 {
			h.all[i].config.Fallbacks = append(h.all[i].config.Fallbacks, way)
			continue
		}
		own := config.Copy()
		own.Host, own.Port, own.TLSConfig, own.Fallbacks, own.ValidateConnect = way.Host, way.Port, way.TLSConfig, nil, nil
		h.all = append(h.all, &host{config: own})
	}
	return h
}

// requireNewest returns [ErrTwoPrimaries] if a connection's server is a primary, and
// another host is one whose timeline is no earlier.
func (h *hosts) requireNewest(ctx context.Context, conn *pgconn.PgConn) error {
	if len(h.all) < 2 {
		return nil
	}
	own, err := describePrimary(ctx, conn)
	if own == (primary{}) {
		return err
	}
	h.survey(ctx)
	if slices.ContainsFunc(h.all, func(other *host) bool { return other.rivals(own) }) {
		return fmt.Errorf("%w; the one at %s is not the latest to be promoted", ErrTwoPrimaries, conn.Conn().RemoteAddr())
	}
	return nil
}

// survey asks every host at once.
func (h *hosts) survey(ctx context.Context) {
	h.surveying.Lock()
	defer h.surveying.Unlock()
	if time.Since(h.surveyedAt) < surveyLifetime {
		return
	}
	wait := surveyWait
	if h.surveyedAt.IsZero() {
		wait = firstSurveyWait
	}
	var asking sync.WaitGroup
	for _, one := range h.all {
		asking.Go(func() { one.ask(context.WithoutCancel(ctx)) })
	}
	answered := make(chan struct{})
	go func() {
		asking.Wait()
		close(answered)
	}()
	select {
	case <-answered:
	case <-time.After(wait):
	}
	h.surveyedAt = time.Now()
}

func (h *host) ask(ctx context.Context) {
	h.mu.Lock()
	h.said.silent = true
	h.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := pgconn.ConnectConfig(ctx, h.config)
	if err != nil {
		return
	}
	defer conn.Close(ctx)
	if answer, err := describePrimary(ctx, conn); err == nil {
		h.mu.Lock()
		h.said = answer
		h.mu.Unlock()
	}
}

func describePrimary(ctx context.Context, conn *pgconn.PgConn) (primary, error) {
	results, err := conn.Exec(ctx, `
		SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8), extract(epoch FROM pg_postmaster_start_time())
		WHERE NOT pg_is_in_recovery()`).ReadAll()
	if err != nil || len(results[0].Rows) == 0 {
		return primary{}, err
	}
	row := results[0].Rows[0]
	return primary{timeline: string(row[0]), startedAt: string(row[1])}, nil
}
