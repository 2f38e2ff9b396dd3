// Command crashtest runs payonce as real processes, breaks everything around
// them on a seeded plan, and audits the money. docs/development.md has the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/payonce/payonce/cmd/crashtest/audit"
)

const (
	product = "github.com/payonce/payonce/cmd/payonce"
	// paymentsPerFault gives the default number of faults in a large run.
	paymentsPerFault = 500
)

type options struct {
	Seed      uint64        `default:"1" help:"Fixes the payments and the plan of faults. Timing still differs from run to run."`
	Size      int           `default:"2000" help:"The least number of payments."`
	Kinds     string        `default:"all" enum:"charges,all" help:"charges, or all seven kinds."`
	Faults    int           `placeholder:"N" help:"The least number of faults of processes and the database. There is always one of each type, and one for every 500 payments."`
	Failovers int           `placeholder:"N" help:"How many of the faults are failovers of a cluster under Patroni: half with a synchronous standby, then half without."`
	Restores  int           `placeholder:"N" help:"How many of the faults are restores of a backup."`
	Stories   int64         `default:"1500" help:"The most customers in progress at once. Fewer leave a slow machine less to do."`
	KeyWindow time.Duration `default:"25s" help:"PAYONCE_PROVIDER_KEY_WINDOW in a run with failovers or restores. A payment that faults hold up for longer stays unknown."`
	Binary    string        `type:"existingfile" placeholder:"FILE" help:"The payonce to test, in place of one built from this module."`
	Patience  time.Duration `default:"60s" help:"How long nothing may finish before the run counts as stalled."`
	Keep      bool          `help:"Keep the logs of a clean run too."`
}

// Validate is called by kong.
func (o *options) Validate() error {
	switch {
	case o.Size < 1 || o.Size > 1_000_000:
		return errors.New("--size must be from 1 to 1000000")
	case o.Faults < 0 || o.Faults > 100_000:
		return errors.New("--faults must be from 0 to 100000")
	case min(o.Failovers, o.Restores) < 0 || max(o.Failovers, o.Restores) > 1000:
		return errors.New("--failovers and --restores must be from 0 to 1000")
	case o.Stories < 1:
		return errors.New("--stories must be positive")
	case o.KeyWindow < leastKeyWindow || o.KeyWindow > defaultKeyWindow:
		return fmt.Errorf("--key-window must be from %s to %s", leastKeyWindow, defaultKeyWindow)
	case o.Patience <= 0:
		return errors.New("--patience must be positive")
	}
	return nil
}

// leastFaults has room for a crash, and for every fault of a process.
func (o *options) leastFaults() int { return len(deck()) + 1 + o.Failovers + o.Restores }

// keyWindow lets keys expire in a run that can erase payments.
func (o *options) keyWindow() time.Duration {
	if o.Failovers+o.Restores > 0 {
		return o.KeyWindow
	}
	return defaultKeyWindow
}

func main() {
	var o options
	kong.Parse(&o, kong.Name("crashtest"), kong.Description("Crash payonce in every way, and audit the money."))
	o.Faults = max(o.Faults, o.leastFaults(), o.Size/paymentsPerFault)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintf(os.Stderr, "\ncrashtest: %v\n", err)
		os.Exit(1)
	}
}

// run keeps the logs unless all is well.
func run(ctx context.Context, o options, out io.Writer) error {
	dir, err := os.MkdirTemp("", "payonce-crashtest-")
	if err != nil {
		return err
	}
	if err := runIn(ctx, dir, o, out); err != nil {
		return fmt.Errorf("%w\nThe logs are in %s", err, dir)
	}
	if o.Keep {
		fmt.Fprintf(out, "The logs are in %s\n", dir)
		return nil
	}
	return os.RemoveAll(dir)
}

func runIn(ctx context.Context, dir string, o options, out io.Writer) (err error) {
	if o.Binary == "" {
		o.Binary = filepath.Join(dir, "payonce")
		fmt.Fprintln(out, "Building payonce")
		if output, err := exec.CommandContext(ctx, "go", "build", "-o", o.Binary, product).CombinedOutput(); err != nil {
			return fmt.Errorf("cannot build payonce; run this inside its module, or pass --binary: %w\n%s", err, output)
		}
	}
	timeline, err := os.Create(filepath.Join(dir, "faults.log"))
	if err != nil {
		return err
	}
	defer timeline.Close()

	fmt.Fprintf(out, "Seed %d: %d payments (%s), %d faults, %d api and %d worker processes, PAYONCE_PROVIDER_TIMEOUT=%s, PAYONCE_PROVIDER_KEY_WINDOW=%s\n",
		o.Seed, o.Size, o.Kinds, o.Faults, apiCount, workerCount, providerTimeout, o.keyWindow())
	c := &cluster{dir: dir, binary: o.Binary, keyWindow: o.keyWindow(), journal: &journal{log: slog.New(slog.NewTextHandler(timeline, nil)), faults: map[faultName]int{}}}
	defer func() { err = errors.Join(err, c.stop()) }()
	if err := c.start(ctx, o); err != nil {
		return err
	}
	began := time.Now()
	clients := newClients(c, o.Seed)
	var followers []*follower
	for _, s := range c.shops {
		followers = append(followers, &follower{clients: clients, shop: s, shown: audit.NewFeed(s.stripeAccount)})
	}
	if err := exercise(ctx, o, clients, followers, out); err != nil {
		return err
	}
	if err := judge(ctx, clients, followers, out); err != nil {
		return err
	}
	fmt.Fprintf(out, "\nClean, in %.0fs.\n", time.Since(began).Seconds())
	return nil
}

// exercise runs the load through the faults, and returns once all is at rest.
func exercise(ctx context.Context, o options, c *clients, followers []*follower, out io.Writer) error {
	loadCtx, stop := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer func() {
		stop()
		watching.Wait()
	}()
	ticker, err := startTicker(loadCtx, c.cluster, func(erased audit.Span) { c.makeUpFor(loadCtx, erased) })
	if err != nil {
		return err
	}
	l := &load{options: o, clients: c, saboteur: newSaboteur(c.cluster, ticker)}
	watching.Go(func() {
		if l.watch(loadCtx, out) {
			c.journal.fail("stalled: no client got a result for %s", o.Patience)
			stop()
		}
	})
	for _, f := range followers {
		watching.Go(func() { f.follow(loadCtx) })
	}
	l.run(loadCtx)
	l.saboteur.measurements.Wait()
	ticker.stop()
	c.repeats.Wait()
	if loadCtx.Err() != nil {
		return ctx.Err() // After a stall, the audit shows what is stuck.
	}
	if err := c.awaitRest(ctx, o.Patience); err != nil {
		return err
	}
	c.replayLate(ctx, o.Patience)
	return ctx.Err()
}

// judge audits a run that has come to rest, and prints the report.
func judge(ctx context.Context, c *clients, followers []*follower, out io.Writer) error {
	evidence, err := c.evidence(ctx)
	if err != nil {
		return err
	}
	violations := audit.Check(evidence)
	for _, f := range followers {
		if err := f.finish(ctx); err != nil {
			return err
		}
		violations = append(violations, f.shown.Check(evidence.Payments)...)
	}
	leaks, err := c.leaksInLogs()
	if err != nil {
		return err
	}
	violations = slices.Concat(violations, c.leaks, leaks)
	if len(violations) > 0 {
		if err := c.saveViolations(ctx, violations); err != nil {
			return err
		}
	}
	c.stopNodes()
	c.supervisors.Wait()
	c.journal.judgeTakeovers()

	printFaults(out, c.cluster)
	printOutages(out, evidence)
	printTakeovers(out, c.journal)
	printEvidence(out, evidence)
	printViolations(out, violations)
	for _, failure := range c.journal.failures {
		fmt.Fprintf(out, "\nFAILED, %s\n", failure)
	}
	if len(violations)+len(c.journal.failures) > 0 {
		return fmt.Errorf("%d violations and %d other failures", len(violations), len(c.journal.failures))
	}
	return nil
}
