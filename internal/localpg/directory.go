package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// errInUse means that another running process has a server in the directory.
var errInUse = errors.New("already in use by another running process")

// directory is a server's place on disk, held by two locks that the kernel
// frees when their holders die.
type directory struct {
	path string

	// owner is held by this process alone.
	owner *os.File
	// busy is inherited by every Postgres process, so it outlives a killed
	// owner for exactly as long as they do.
	busy *os.File
	// janitor removes a temporary directory. It is nil for any other.
	janitor *guard
}

func (d *directory) cluster() string { return filepath.Join(d.path, "cluster") }
func (d *directory) staging() string { return filepath.Join(d.path, "cluster.new") }

// claimDirectory takes sole use of path, or of a temporary directory if path is empty.
func claimDirectory(ctx context.Context, path string) (*directory, error) {
	d := &directory{}
	if err := d.claim(ctx, path); err != nil {
		return nil, errors.Join(err, d.release())
	}
	return d, nil
}

func (d *directory) claim(ctx context.Context, path string) (err error) {
	if path == "" {
		if path, err = os.MkdirTemp("", "payonce-postgres-"); err != nil {
			return err
		}
		if d.janitor, err = startGuard(`rm -rf -- "$1"`, path); err != nil {
			return err
		}
	}
	if d.path, err = filepath.Abs(path); err != nil {
		return err
	}
	if err := os.MkdirAll(d.path, 0o700); err != nil {
		return err
	}
	if d.owner, err = tryLock(filepath.Join(d.path, "owner.lock")); err != nil {
		return err
	}
	return d.reclaim(ctx)
}

// reclaim takes the busy lock, ending whatever a killed owner left running.
func (d *directory) reclaim(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	for {
		if d.busy, err = tryLock(filepath.Join(d.path, "busy.lock")); !errors.Is(err, errInUse) {
			return err
		}
		if pid, _ := postmasterStatus(d.cluster()); pid > 0 {
			_ = syscall.Kill(pid, fastShutdown) // it may be gone already
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for an earlier Postgres in %s to exit: %w", d.path, ctx.Err())
		case <-time.After(pollInterval):
		}
	}
}

// inherited returns the files that each Postgres process must hold open.
func (d *directory) inherited() []*os.File {
	if d.janitor == nil {
		return []*os.File{d.busy}
	}
	return []*os.File{d.busy, d.janitor.lifeline}
}

// sync makes a rename within the directory durable.
func (d *directory) sync() error {
	dir, err := os.Open(d.path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (d *directory) release() error {
	err := errors.Join(unlock(d.busy), unlock(d.owner))
	if d.janitor != nil {
		err = errors.Join(err, d.janitor.fire())
	}
	return err
}

func tryLock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = fmt.Errorf("%s is %w; stop that one, or choose another directory", filepath.Dir(path), errInUse)
		}
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// unlock does not rely on Close: a child that another goroutine has just forked
// shares the lock until it calls exec.
func unlock(file *os.File) error {
	if file == nil {
		return nil
	}
	return errors.Join(syscall.Flock(int(file.Fd()), syscall.LOCK_UN), file.Close())
}
