package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/payonce/payonce/cmd/crashtest/patroni"
)

// strikeDatabase returns once the database takes writes again.
func (s *saboteur) strikeDatabase(ctx context.Context, f fault) {
	defer s.ticker.restoring.Store(false)
	err := s.harmDatabase(ctx, f)
	if err == nil {
		err = s.ticker.await(ctx)
	}
	if err != nil {
		// If the run has stalled, this says that the cluster was the cause.
		s.journal.fail("postgres %s: %v", f.harm, err)
	}
	s.journal.note("postgres %s is over", f.harm)
}

func (s *saboteur) harmDatabase(ctx context.Context, f fault) error {
	// Only the plan for a replicated cluster has the faults that need one.
	replicated, _ := s.postgres.(*patroni.Cluster)
	switch f.harm {
	case relax:
		s.ticker.asynchronous.Store(true)
		return replicated.MakeAsynchronous(ctx)
	case failover:
		name, erases := faultName("failover, synchronous"), s.ticker.asynchronous.Load()
		if erases {
			name = "failover, asynchronous"
		}
		s.journal.injected(name, "postgres")
		return replicated.FailOver(ctx, func() {
			if erases {
				s.sellers.add()
			}
			// The longest lags outlast the API's wait for a commit.
			sleep(ctx, f.lasting(time.Second, 6*time.Second))
		})
	case restore:
		return s.restore(ctx, f.lasting(2*time.Second, 6*time.Second))
	default:
		s.journal.injected("postgres crash", "postgres")
		return s.postgres.Crash(ctx)
	}
}

// restore takes a backup, lets payments go on for a time, and goes back to it.
func (s *saboteur) restore(ctx context.Context, after time.Duration) error {
	backup := filepath.Join(s.dir, "backup")
	defer os.RemoveAll(backup)
	if err := s.backUp(ctx, backup); err != nil {
		return err
	}
	s.sellers.add()
	sleep(ctx, after)
	s.journal.injected("postgres restore", "postgres")
	s.ticker.restoring.Store(true)
	return s.postgres.Restore(ctx, func(dataDir string) error { return replaceDir(dataDir, backup) })
}

// backUp uses the pg_basebackup that came with the server.
func (c *cluster) backUp(ctx context.Context, into string) error {
	c.observer.Reset() // An earlier fault may have broken its connections.
	var programs string
	if err := c.observer.QueryRow(ctx, "SELECT setting FROM pg_config WHERE name = 'BINDIR'").Scan(&programs); err != nil {
		return err
	}
	server := c.observer.Config().ConnConfig
	cmd := exec.CommandContext(ctx, filepath.Join(programs, "pg_basebackup"), "--pgdata", into, "--checkpoint=fast", "--no-sync", "--no-manifest")
	cmd.Env = []string{"PGHOST=" + server.Host, "PGPORT=" + strconv.Itoa(int(server.Port)), "PGUSER=" + server.User, "PGPASSWORD=" + server.Password}
	// When the run is interrupted, a child of pg_basebackup's keeps the output open.
	cmd.WaitDelay = time.Second
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("pg_basebackup: %w\n%s", err, output)
	}
	return nil
}

// replaceDir moves a directory into the place of another, and gives it that one's owner.
func replaceDir(old, replacement string) error {
	var owner syscall.Stat_t
	if err := syscall.Stat(old, &owner); err != nil {
		return err
	}
	root, err := os.OpenRoot(replacement)
	if err != nil {
		return err
	}
	defer root.Close()
	err = fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return root.Lchown(path, int(owner.Uid), int(owner.Gid))
	})
	if err != nil {
		return err
	}
	if err := os.RemoveAll(old); err != nil {
		return err
	}
	return os.Rename(replacement, old)
}
