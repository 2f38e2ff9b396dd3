package store

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/payonce/payonce/internal/payment"
)

// count records changes of status that have committed.
func (s *Store) count(changes []payment.Payment) {
	for i := range changes {
		p := &changes[i]
		s.metrics.StatusChanges.WithLabelValues(string(p.Kind), string(p.Status)).Inc()
		if p.FinishedAt.Equal(p.UpdatedAt) {
			s.metrics.TimeToSettle.WithLabelValues(string(p.Kind)).Observe(p.FinishedAt.Sub(p.CreatedAt).Seconds())
		}
	}
}

// ReportGauges adds the state of the whole deployment to the metrics. Call it once.
func (s *Store) ReportGauges() { s.metrics.Registry.MustRegister(&gauges{store: s}) }

// gaugeLifetime keeps scrapes cheap, however often they come.
const gaugeLifetime = 5 * time.Second

var (
	databaseUp   = prometheus.NewDesc("payonce_database_up", "1 if this process's heartbeat reaches the database.", nil, nil)
	openPayments = prometheus.NewDesc("payonce_open_payments", "Payments in an open status.", []string{"status"}, nil)
	oldestOpen   = prometheus.NewDesc("payonce_oldest_open_payment_seconds", "Age of the oldest payment in an open status.", []string{"status"}, nil)
	liveWorkers  = prometheus.NewDesc("payonce_live_workers", "Worker processes with a recent heartbeat.", nil, nil)
	paused       = prometheus.NewDesc("payonce_paused", "1 while sending is paused.", nil, nil)
	openFindings = prometheus.NewDesc("payonce_open_findings", "Findings that nobody has dismissed.", nil, nil)
	unreconciled = prometheus.NewDesc("payonce_unreconciled_seconds", "Time since the end of the period that the daily reconciliation has covered.", nil, nil)
)

type gauges struct {
	store *Store

	mu     sync.Mutex
	readAt time.Time
	cached []prometheus.Metric
}

func (g *gauges) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{databaseUp, openPayments, oldestOpen, liveWorkers, paused, openFindings, unreconciled} {
		out <- desc
	}
}

// Collect leaves out what it cannot read, rather than report an old figure.
func (g *gauges) Collect(out chan<- prometheus.Metric) {
	out <- gauge(databaseUp, flag(g.store.Pulse().Fresh()))
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Since(g.readAt) > gaugeLifetime {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		var err error
		if g.cached, err = g.read(ctx); err != nil {
			g.store.log.WarnContext(ctx, "cannot read the gauges", "error", err)
		}
		g.readAt = time.Now()
	}
	for _, metric := range g.cached {
		out <- metric
	}
}

func (g *gauges) read(ctx context.Context) ([]prometheus.Metric, error) {
	row, err := g.store.queries.GetGauges(ctx, Silence.Seconds())
	if err != nil {
		return nil, err
	}
	backlog, err := g.store.Backlog(ctx)
	if err != nil {
		return nil, err
	}
	metrics := []prometheus.Metric{
		gauge(liveWorkers, float64(row.Workers)), gauge(paused, flag(row.Paused)), gauge(openFindings, float64(row.Findings)),
		gauge(unreconciled, g.store.Now().Sub(row.ReconciledUntil).Seconds()),
	}
	for _, open := range backlog {
		var age time.Duration
		if open.Count > 0 {
			age = g.store.Now().Sub(open.Oldest)
		}
		metrics = append(metrics,
			gauge(openPayments, float64(open.Count), string(open.Status)), gauge(oldestOpen, age.Seconds(), string(open.Status)))
	}
	return metrics, nil
}

func gauge(desc *prometheus.Desc, value float64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
