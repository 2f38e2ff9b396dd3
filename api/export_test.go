package api

// Waiting is how many requests are waiting for a payment.
func (s *Server) Waiting() int {
	s.waiters.mu.Lock()
	defer s.waiters.mu.Unlock()
	return s.waiters.count
}

// FillRequests takes every place for requests in flight, for good.
func (s *Server) FillRequests() { s.inFlight.fill() }

// FillNotices does the same for the provider's webhooks.
func (s *Server) FillNotices() { s.notices.fill() }

func (p places) fill() {
	for range cap(p) {
		p <- struct{}{}
	}
}
