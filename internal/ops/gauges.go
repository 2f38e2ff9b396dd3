package ops

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/payonce/payonce/internal/cluster"
	"github.com/payonce/payonce/internal/payment"
)

// Gauges returns a collector of metrics about the whole deployment.
func (o *Overview) Gauges(log *slog.Logger) prometheus.Collector {
	return &gauges{overview: o, log: log}
}

// gaugeLifetime keeps scrapes cheap, however often they come.
const gaugeLifetime = 5 * time.Second

var (
	databaseUp   = prometheus.NewDesc("payonce_database_up", "1 if this process can commit durably to the database.", nil, nil)
	openPayments = prometheus.NewDesc("payonce_open_payments", "Payments in an open status.", []string{"status"}, nil)
	oldestOpen   = prometheus.NewDesc("payonce_oldest_open_payment_seconds", "Age of the oldest payment in an open status.", []string{"status"}, nil)
	liveWorkers  = prometheus.NewDesc("payonce_live_workers", "Worker processes with a recent heartbeat.", nil, nil)
	ableWorkers  = prometheus.NewDesc("payonce_able_workers", "Live workers that could send to a Stripe account.", []string{"stripe_account"}, nil)
	paused       = prometheus.NewDesc("payonce_paused", "1 while any pause stands.", nil, nil)
	openFindings = prometheus.NewDesc("payonce_open_findings", "Findings that nobody has dismissed.", nil, nil)
	unreconciled = prometheus.NewDesc("payonce_unreconciled_seconds", "Time since the end of the period that the daily reconciliation has covered.", nil, nil)
	commitsLost  = prometheus.NewDesc("payonce_commits_lost", "1 from when a loss of commits is proved until its finding is dismissed.", nil, nil)
	behind       = prometheus.NewDesc("payonce_behind_seconds", "Time for which workers have been due to read one of the provider's lists.", []string{"list"}, nil)
)

type gauges struct {
	overview *Overview
	log      *slog.Logger

	mu     sync.Mutex
	readAt time.Time
	cached []prometheus.Metric
}

func (g *gauges) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{
		databaseUp, openPayments, oldestOpen, liveWorkers, ableWorkers, paused, openFindings, unreconciled, commitsLost, behind,
	} {
		out <- desc
	}
}

// Collect leaves out what it cannot read, rather than report an old figure.
func (g *gauges) Collect(out chan<- prometheus.Metric) {
	out <- gauge(databaseUp, flag(g.overview.cluster.LastHeartbeat().Ready()))
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Since(g.readAt) > gaugeLifetime {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		var err error
		if g.cached, err = g.read(ctx); err != nil {
			g.log.WarnContext(ctx, "cannot read the gauges", "error", err)
		}
		g.readAt = time.Now()
	}
	for _, metric := range g.cached {
		out <- metric
	}
}

func (g *gauges) read(ctx context.Context) ([]prometheus.Metric, error) {
	row, err := g.overview.queries.GetGauges(ctx, cluster.DeadAfter.Seconds())
	if err != nil {
		return nil, err
	}
	backlog, err := g.overview.Backlog(ctx)
	if err != nil {
		return nil, err
	}
	recovery, err := g.overview.recovery(ctx)
	if err != nil {
		return nil, err
	}
	peers, err := g.overview.cluster.Peers(ctx)
	if err != nil {
		return nil, err
	}
	providers, err := g.overview.providers(ctx, peers)
	if err != nil {
		return nil, err
	}
	metrics := []prometheus.Metric{
		gauge(liveWorkers, float64(row.Workers)), gauge(paused, flag(row.Paused)), gauge(openFindings, float64(row.Findings)),
		gauge(unreconciled, g.overview.clock.Now().Sub(row.ReconciledUntil).Seconds()), gauge(commitsLost, flag(recovery.Loss != nil)),
	}
	for _, p := range providers {
		metrics = append(metrics, gauge(ableWorkers, float64(p.Able), p.Name.String()))
	}
	for _, kind := range payment.Kinds() {
		// A cancellation has no list of its own.
		if kind != payment.Cancellation {
			metrics = append(metrics, gauge(behind, recovery.unreadFor(kind, g.overview.clock.Now()).Seconds(), string(kind)))
		}
	}
	for _, open := range backlog {
		var age time.Duration
		if open.Count > 0 {
			age = g.overview.clock.Now().Sub(open.Oldest)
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
