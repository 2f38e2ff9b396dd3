package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/payonce/payonce/cmd/crashtest/audit"
	"github.com/payonce/payonce/internal/localpg"
)

const (
	roleAPI    = "api"
	roleWorker = "worker"

	apiCount    = 2
	workerCount = 3

	// providerTimeout is the one setting that is not at its default. At 30 s a
	// short run would be over before a hanging call timed out.
	providerTimeout = 2 * time.Second
	stripeKey       = "sk_test_crashtest"
	startLimit      = time.Minute
)

// cluster is the deployment under test.
type cluster struct {
	dir, binary string
	journal     *journal

	postgres *localpg.Server
	// observer is for timing takeovers. The audit never reads the database.
	observer *pgxpool.Pool
	provider *provider
	nodes    map[string][]*node
	apiKey   string
	secrets  []audit.Secret

	stopNodes   context.CancelFunc
	supervisors sync.WaitGroup
}

// start returns once every process is up. Call stop even if it fails.
func (c *cluster) start(ctx context.Context, seed uint64, postgresLog io.Writer) (err error) {
	ctx, c.stopNodes = context.WithCancel(ctx)
	c.postgres, err = localpg.Start(ctx, localpg.Config{Log: postgresLog, Settings: map[string]string{
		// A server that loses commits in a crash, unless payonce insists.
		"synchronous_commit": "off",
		"max_connections":    "300",
	}})
	if err != nil {
		return err
	}
	if c.observer, err = pgxpool.New(ctx, c.postgres.URL()); err != nil {
		return err
	}
	if c.provider, err = startProvider(ctx, seed); err != nil {
		return err
	}
	if _, err = c.command(ctx, "migrate"); err != nil {
		return err
	}
	if c.apiKey, err = c.command(ctx, "account", "create", "crashtest", "--scopes", "charges,refunds,payouts,transfers"); err != nil {
		return err
	}
	c.secrets = []audit.Secret{
		{Name: "the API key", Text: c.apiKey},
		{Name: "the Stripe key", Text: stripeKey},
		{Name: "a client secret", Text: "_secret_simulated"},
		{Name: "the database's password", Text: c.observer.Config().ConnConfig.Password},
	}

	c.nodes = map[string][]*node{}
	for _, role := range slices.Concat(slices.Repeat([]string{roleAPI}, apiCount), slices.Repeat([]string{roleWorker}, workerCount)) {
		if err := c.addNode(ctx, role); err != nil {
			return err
		}
	}
	return c.awaitNodes(ctx)
}

// addNode gives a process an environment of our making alone, so that no
// setting of the caller's can lead it to a real database or provider.
func (c *cluster) addNode(ctx context.Context, role string) error {
	database, err := url.Parse(c.postgres.URL())
	if err != nil {
		return err
	}
	n := &node{name: fmt.Sprintf("%s-%d", role, len(c.nodes[role])+1), role: role}
	if n.database, err = openLink(ctx, new(database.Host)); err != nil {
		return err
	}
	if n.traffic, err = openLink(ctx, nil); err != nil {
		return err
	}
	database.Host = n.database.addr()
	n.env = []string{"DATABASE_URL=" + database.String()}
	if role == roleAPI {
		n.env = append(n.env, "PAYONCE_ADDR=127.0.0.1:0")
	} else {
		n.traffic.target.Store(&c.provider.addr)
		n.env = append(n.env, "PAYONCE_STRIPE_URL=http://"+n.traffic.addr(), "PAYONCE_STRIPE_KEY="+stripeKey,
			"PAYONCE_PROVIDER_TIMEOUT="+providerTimeout.String())
	}
	c.nodes[role] = append(c.nodes[role], n)
	c.supervisors.Go(func() { c.supervise(ctx, n) })
	return nil
}

func (c *cluster) allNodes() []*node { return slices.Concat(c.nodes[roleAPI], c.nodes[roleWorker]) }

func (c *cluster) awaitNodes(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for _, n := range c.allNodes() {
		if n.await(ctx) == nil {
			return fmt.Errorf("%s did not come up: %w", n.name, ctx.Err())
		}
	}
	return nil
}

// command runs payonce against the database and returns its standard output.
func (c *cluster) command(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, c.binary, args...)
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = []string{"DATABASE_URL=" + c.postgres.URL()}, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("payonce %s: %w\n%s", args[0], err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

func (c *cluster) stop() (err error) {
	c.stopNodes()
	c.supervisors.Wait()
	if c.provider != nil {
		err = c.provider.stop()
	}
	if c.observer != nil {
		c.observer.Close()
	}
	if c.postgres != nil {
		err = errors.Join(err, c.postgres.Stop())
	}
	return err
}
