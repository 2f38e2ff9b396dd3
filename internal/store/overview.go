package store

import (
	"context"
	"errors"
	"time"

	"github.com/payonce/payonce/internal/store/db"
)

// MaxCounted is where the counts in a [Condition] stop, so that it stays cheap
// in the worst incident.
const MaxCounted = 1000

// Condition is what an operator should know at all times.
type Condition struct {
	// Pause is the action that paused sending, or nil if it is not paused.
	Pause *Action
	// ProviderAccount is empty until a worker has reached the provider.
	ProviderAccount string
	ProviderLive    bool
	// Processes are those heard from in the last ten minutes.
	Processes []Peer
	// Unknown, Overdue and Findings need attention.
	Unknown, Overdue, Findings int64
}

// Peer is a process as its heartbeats describe it.
type Peer struct {
	ID, Role, Host string
	// ProviderHealth is empty if the process has no worker.
	ProviderHealth string
	Uptime, Silent time.Duration
}

// Live reports whether the process's heartbeat is recent.
func (p Peer) Live() bool { return p.Silent < Silence }

// Workers counts the live workers.
func (c *Condition) Workers() int {
	workers := 0
	for _, peer := range c.Processes {
		if peer.Live() && peer.ProviderHealth != "" {
			workers++
		}
	}
	return workers
}

// ProviderHealth is the worst that a live worker last saw of the provider.
func (c *Condition) ProviderHealth() string {
	severity := map[string]int{"ok": 1, "throttled": 2, "failing": 3, "unauthorized": 4}
	worst := "unknown"
	for _, peer := range c.Processes {
		if peer.Live() && severity[peer.ProviderHealth] > severity[worst] {
			worst = peer.ProviderHealth
		}
	}
	return worst
}

// Condition reads the deployment's condition.
func (s *Store) Condition(ctx context.Context) (*Condition, error) {
	deployment, err := s.queries.GetDeployment(ctx)
	if err != nil {
		return nil, err
	}
	c := &Condition{ProviderAccount: deployment.ProviderAccount, ProviderLive: deployment.ProviderLive}
	if deployment.Paused {
		// A pause that was set in SQL has no action.
		row, err := s.queries.GetStandingPause(ctx)
		if err != nil && !errors.Is(notFound(err), ErrNotFound) {
			return nil, err
		}
		c.Pause = new(actionFromRow(row))
	}
	processes, err := s.queries.ListProcesses(ctx)
	if err != nil {
		return nil, err
	}
	c.Processes = convert(processes, func(row db.ListProcessesRow) Peer {
		return Peer{
			ID: row.ID, Role: row.Role, Host: row.Host, ProviderHealth: row.ProviderHealth,
			Uptime: time.Duration(row.UpSeconds * float64(time.Second)), Silent: time.Duration(row.SilentSeconds * float64(time.Second)),
		}
	})
	if c.Unknown, err = s.countWaiting(ctx, UnknownPayments()); err != nil {
		return nil, err
	}
	if c.Overdue, err = s.countWaiting(ctx, OverduePayments()); err != nil {
		return nil, err
	}
	c.Findings, err = s.queries.CountOpenFindings(ctx, MaxCounted)
	return c, err
}
