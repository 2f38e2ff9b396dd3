package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/payonce/payonce/cmd/crashtest/audit"
)

const (
	roleAPI    = "api"
	roleWorker = "worker"

	apiCount    = 2
	workerCount = 3

	// providerTimeout is not the default of 30 s, at which a short run would be
	// over before a hanging call timed out.
	providerTimeout = 2 * time.Second
	// leastKeyWindow is longer than any call can be held up on its way.
	leastKeyWindow   = longestSilence + 5*time.Second
	defaultKeyWindow = 23 * time.Hour
	secret           = "the-crash-test-seals-with-this-secret"
	startLimit       = time.Minute
)

// cluster is the deployment under test.
type cluster struct {
	dir, binary string
	keyWindow   time.Duration
	journal     *journal

	postgres database
	// observer times takeovers and reads findings. Payments are audited through the API.
	observer *pgxpool.Pool
	shops    []*shop
	sellers  sellers
	nodes    map[string][]*node
	secrets  []audit.Secret

	stopNodes   context.CancelFunc
	supervisors sync.WaitGroup
}

// start returns once every process is up. Call stop even if it fails.
func (c *cluster) start(ctx context.Context, o options) (err error) {
	ctx, c.stopNodes = context.WithCancel(ctx)
	if c.postgres, err = startDatabase(ctx, c.dir, o.Failovers > 0); err != nil {
		return err
	}
	if c.observer, err = pgxpool.New(ctx, c.postgres.URL()); err != nil {
		return err
	}
	if _, err = c.command(ctx, "migrate"); err != nil {
		return err
	}
	c.secrets = []audit.Secret{
		{Name: "PAYONCE_SECRET", Text: secret},
		{Name: "a client secret", Text: "_secret_simulated"},
		{Name: "the database's password", Text: c.observer.Config().ConnConfig.Password},
	}
	c.shops = newShops()
	for _, s := range c.shops {
		if err := c.openShop(ctx, s, o.Seed); err != nil {
			return err
		}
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
	n := &node{name: fmt.Sprintf("%s-%d", role, len(c.nodes[role])+1), role: role, database: newLink(ctx), traffic: newLink(ctx)}
	if database.Host, err = n.database.listen(ctx, tcpEnd(database.Host)); err != nil {
		return err
	}
	n.env = []string{"DATABASE_URL=" + database.String(), "PAYONCE_SECRET=" + secret}
	if role == roleAPI {
		c.equipAPI(ctx, n)
	} else if err := c.equipWorker(ctx, n); err != nil {
		return err
	}
	c.nodes[role] = append(c.nodes[role], n)
	c.supervisors.Go(func() { c.supervise(ctx, n) })
	return nil
}

func (c *cluster) equipAPI(ctx context.Context, n *node) {
	n.env = append(n.env, "PAYONCE_ADDR=127.0.0.1:0")
	for _, s := range c.shops {
		if s.webhookSecret != "" {
			n.env = append(n.env, s.setting("PAYONCE_STRIPE_WEBHOOK_SECRET", s.webhookSecret))
		}
	}
	n.transport = &http.Transport{
		MaxIdleConnsPerHost: 512, IdleConnTimeout: 20 * time.Second,
		DialContext: func(context.Context, string, string) (net.Conn, error) { return n.traffic.connect(ctx, n.dial), nil },
	}
}

func (c *cluster) equipWorker(ctx context.Context, n *node) error {
	n.env = append(n.env, "PAYONCE_PROVIDER_TIMEOUT="+providerTimeout.String(), "PAYONCE_PROVIDER_KEY_WINDOW="+c.keyWindow.String())
	for _, s := range c.shops {
		addr, err := n.traffic.listen(ctx, s.provider.pipes.dial)
		if err != nil {
			return err
		}
		n.env = append(n.env, s.setting("PAYONCE_STRIPE_URL", "http://"+addr), s.setting("PAYONCE_STRIPE_KEY", s.stripeKey()))
	}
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
	cmd.Env, cmd.Stderr = []string{"DATABASE_URL=" + c.postgres.URL(), "PAYONCE_SECRET=" + secret}, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("payonce %s: %w\n%s", args[0], err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

func (c *cluster) stop() (err error) {
	c.stopNodes()
	c.supervisors.Wait()
	for _, s := range c.shops {
		if s.provider != nil {
			err = errors.Join(err, s.provider.stop())
		}
	}
	if c.observer != nil {
		c.observer.Close()
	}
	if c.postgres != nil {
		err = errors.Join(err, c.postgres.Stop())
	}
	return err
}
