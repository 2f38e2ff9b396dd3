package localpg

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// The contents of a cluster's directory.
const (
	passwordFile = "password"
	dataDir      = "data"
	versionFile  = "data/PG_VERSION"
	pidFile      = "data/postmaster.pid"
)

// anyVersion is the major version of a cluster that does not exist yet.
const anyVersion = 0

// clusterVersion returns the major version of Postgres that made the cluster.
func clusterVersion(cluster string) (int, error) {
	if _, err := os.Stat(cluster); errors.Is(err, fs.ErrNotExist) {
		return anyVersion, nil
	}
	text, err := os.ReadFile(filepath.Join(cluster, versionFile))
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(text)))
}

// createCluster runs initdb to one side and renames the result into place, so
// that an interrupted run leaves nothing that could be mistaken for data.
func (s *Server) createCluster(ctx context.Context) error {
	staging := s.dir.staging()
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	if err := os.Mkdir(staging, 0o700); err != nil {
		return err
	}
	if err := writeDurably(filepath.Join(staging, passwordFile), rand.Text()); err != nil {
		return err
	}
	if err := s.user.own(staging); err != nil {
		return err
	}

	initdb, err := s.run(staging, func(path string) *exec.Cmd {
		args := []string{
			"--pgdata", filepath.Join(path, dataDir), "--pwfile", filepath.Join(path, passwordFile),
			"--username", superuser, "--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C", "--no-instructions",
		}
		if s.config.Settings["fsync"] == "off" {
			args = append(args, "--no-sync")
		}
		return s.user.command(s.install.program("initdb"), args...)
	})
	if err != nil {
		return err
	}
	if err := initdb.wait(ctx); err != nil {
		return err
	}
	if err := os.Rename(staging, s.dir.cluster()); err != nil {
		return err
	}
	return s.dir.sync()
}

func writeDurably(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_SYNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// postmasterStatus reads the file in which a postmaster reports its process id
// and progress, as pg_ctl does. Without that file, pid is 0.
func postmasterStatus(cluster string) (pid int, ready bool) {
	const statusLine = 7
	text, _ := os.ReadFile(filepath.Join(cluster, pidFile))
	lines := strings.Split(string(text), "\n")
	pid, _ = strconv.Atoi(lines[0])
	return pid, len(lines) > statusLine && strings.TrimSpace(lines[statusLine]) == "ready"
}
