// Package localpg runs a private Postgres server for development and tests.
//
// The server listens on loopback behind a random password, and ends with the
// process that started it, however that process ends.
package localpg

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
)

const (
	host      = "127.0.0.1"
	superuser = "postgres"
)

// Config describes a server. The zero value gives a temporary one.
type Config struct {
	// Dir keeps the data from one start to the next, and is created if missing.
	// If empty, a temporary directory is used and removed with the server.
	Dir string

	// Settings are Postgres parameters, such as "max_connections". Commits are
	// durable unless they say otherwise.
	Settings map[string]string

	// Log receives Postgres's own log. If nil, the log shows only in the error
	// from a failed start.
	Log io.Writer
}

// Server is a private Postgres. Its methods are safe for concurrent use.
type Server struct {
	config   Config
	dir      *directory
	user     runAs
	install  installation
	password string
	port     int

	mu         sync.Mutex
	postmaster *process // nil while the server is down
	stopped    bool
}

// Start creates the database cluster if there is none, and returns once the
// server accepts connections. ctx bounds the start only; call Stop to end it.
func Start(ctx context.Context, config Config) (*Server, error) {
	dir, err := claimDirectory(ctx, config.Dir)
	if err != nil {
		return nil, fmt.Errorf("start Postgres: %w", err)
	}
	s := &Server{config: config, dir: dir}
	if err := s.start(ctx); err != nil {
		return nil, fmt.Errorf("start Postgres in %s: %w", dir.path, errors.Join(err, s.Stop()))
	}
	return s, nil
}

func (s *Server) start(ctx context.Context) (err error) {
	if s.user, err = chooseUser(s.dir.cluster()); err != nil {
		return err
	}
	major, err := clusterVersion(s.dir.cluster())
	if err != nil {
		return err
	}
	if s.install, err = findInstallation(ctx, s.user, major); err != nil {
		return err
	}
	if major == anyVersion {
		if err := s.createCluster(ctx); err != nil {
			return err
		}
	}
	password, err := os.ReadFile(filepath.Join(s.dir.cluster(), passwordFile))
	if err != nil {
		return err
	}
	s.password = string(password)

	// Only Postgres's own bind can tell for sure that a port is free.
	for range 10 {
		s.port = randomPort()
		if err = s.launch(ctx); !errors.Is(err, errPortTaken) {
			break
		}
	}
	return err
}

// randomPort stays below the range from which Linux and macOS hand out ports,
// so that no other socket is given ours between a Crash and a Restart.
func randomPort() int {
	return 20000 + rand.IntN(12000) //nolint:gosec // A port is no secret.
}

// URL connects to the server as its superuser. It is the same after a Restart.
func (s *Server) URL() string {
	u := url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(superuser, s.password),
		Host:     net.JoinHostPort(host, strconv.Itoa(s.port)),
		Path:     "postgres",
		RawQuery: "sslmode=disable",
	}
	return u.String()
}

// Stop shuts the server down cleanly and frees its directory. It may be called
// more than once, and after Crash.
func (s *Server) Stop() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return nil
	}
	s.stopped = true
	return errors.Join(s.shutDown(), s.install.release(), s.dir.release())
}

// Crash kills every process of the server with SIGKILL, and returns once they
// are gone. The server stays down until Restart.
func (s *Server) Crash() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.postmaster == nil {
		return nil
	}
	err := s.postmaster.kill()
	s.postmaster = nil
	return err
}

// Restart brings the server up at the same URL, first shutting it down cleanly
// if it is running.
func (s *Server) Restart(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return errors.New("the server has been stopped")
	}
	if err := s.shutDown(); err != nil {
		return err
	}
	return s.launch(ctx)
}

func (s *Server) shutDown() error {
	if s.postmaster == nil {
		return nil
	}
	err := s.postmaster.stop()
	s.postmaster = nil
	return err
}

// launch runs the postmaster and waits until it is ready.
func (s *Server) launch(ctx context.Context) error {
	cluster := s.dir.cluster()
	// The directory's lock proves that no server of ours is alive. Postgres
	// would trust this file if its process id had since gone to another program.
	if err := os.RemoveAll(filepath.Join(cluster, pidFile)); err != nil {
		return err
	}
	postmaster, err := s.run(cluster, func(path string) *exec.Cmd {
		return s.user.command(s.install.program("postgres"), append([]string{"-D", filepath.Join(path, dataDir)}, s.flags()...)...)
	})
	if err != nil {
		return err
	}
	if err := postmaster.awaitReady(ctx, cluster); err != nil {
		return err
	}
	s.postmaster = postmaster
	return nil
}

func (s *Server) flags() []string {
	settings := map[string]string{"max_connections": "300", "timezone": "UTC"}
	maps.Copy(settings, s.config.Settings)
	settings["listen_addresses"] = host
	settings["port"] = strconv.Itoa(s.port)
	settings["unix_socket_directories"] = "" // a socket's path is limited to about 100 bytes

	var flags []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		flags = append(flags, "-c", name+"="+settings[name])
	}
	return flags
}
