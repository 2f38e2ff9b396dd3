package sim

import (
	"sync"
	"sync/atomic"
)

// Stage is a point on a call's way at which it can be held.
type Stage int

const (
	// OnArrival is still in the network: a twin with the same key can overtake.
	OnArrival Stage = iota
	// BeforeExecuting has the key in use, so a twin gets 409. A replay or an
	// early refusal never comes this far.
	BeforeExecuting
	// AfterExecuting has done the work and stored the answer, but not sent it.
	AfterExecuting
)

// Gate holds calls until it is released.
type Gate struct {
	rule     Rule
	stage    Stage
	held     atomic.Int64
	arrived  chan struct{}
	released chan struct{}
	release  sync.Once
}

// Hold stops the calls that a rule matches at a stage. It ignores the rule's
// Fault. A released call goes on even if its caller has gone.
func (s *Server) Hold(rule Rule, stage Stage) *Gate {
	g := &Gate{rule: rule, stage: stage, arrived: make(chan struct{}), released: make(chan struct{})}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.gates = append(s.gates, g)
	return g
}

// Arrived is closed once the first call is held.
func (g *Gate) Arrived() <-chan struct{} { return g.arrived }

// Count is how many calls have reached the gate.
func (g *Gate) Count() int { return int(g.held.Load()) }

// Release lets the held calls go and holds no more. It can be repeated.
func (g *Gate) Release() { g.release.Do(func() { close(g.released) }) }

func (s *Server) pickGate(c *call) *Gate {
	for _, g := range s.gates {
		select {
		case <-g.released:
		default:
			if s.take(&g.rule, c) {
				return g
			}
		}
	}
	return nil
}

func (s *Server) await(g *Gate, stage Stage) {
	if g == nil || g.stage != stage {
		return
	}
	if g.held.Add(1) == 1 {
		close(g.arrived)
	}
	select {
	case <-g.released:
	case <-s.ctx.Done():
		drop()
	}
}
