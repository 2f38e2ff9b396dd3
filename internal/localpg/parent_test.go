package localpg

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	gopsutil "github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// parentVariable turns the test binary into a program that owns a server in the given directory.
const parentVariable = "LOCALPG_TEST_PARENT"

func TestMain(m *testing.M) {
	dir, isParent := os.LookupEnv(parentVariable)
	if !isParent {
		os.Exit(m.Run())
	}
	if err := runParent(dir); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runParent prints the URL, and stops the server once its input is closed.
func runParent(dir string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	s, err := Start(context.Background(), Config{Dir: dir, Settings: quick})
	if err != nil {
		return err
	}
	fmt.Println(s.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
	return s.Stop()
}

type parent struct {
	*exec.Cmd

	stdin io.Closer
	url   string
}

func startParent(t *testing.T, dir string, env ...string) parent {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = slices.Concat(os.Environ(), env, []string{parentVariable + "=" + dir})
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Stderr = os.Stderr
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	return parent{Cmd: cmd, stdin: stdin, url: strings.TrimSpace(line)}
}

func (p parent) kill(t *testing.T) {
	t.Helper()
	require.NoError(t, syscall.Kill(-p.Process.Pid, syscall.SIGKILL))
	require.Error(t, p.Wait())
}

// anyProcessIn reports whether a Postgres process is alive in dir.
func anyProcessIn(dir string) bool {
	lock, err := tryLock(filepath.Join(dir, "busy.lock"))
	return err != nil || unlock(lock) != nil
}

func TestCtrlCLeavesTheServerUpUntilStop(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := startParent(t, dir)

	require.NoError(t, syscall.Kill(-p.Process.Pid, syscall.SIGINT))
	write(t, p.url, "draining")

	require.NoError(t, p.stdin.Close())
	require.NoError(t, p.Wait())
	assert.False(t, anyProcessIn(dir))
}

func TestKilledParentTakesTheServerWithIt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := startParent(t, dir)
	write(t, p.url, "kept")
	require.True(t, anyProcessIn(dir))

	p.kill(t)
	require.Eventually(t, func() bool { return !anyProcessIn(dir) }, patience, pollInterval)
	assert.Equal(t, "kept", notes(t, start(t, Config{Dir: dir, Settings: quick}).URL()))
}

func TestKilledParentLeavesNoTemporaryDirectory(t *testing.T) {
	t.Parallel()
	temp := t.TempDir()
	isEmpty := func() bool {
		entries, err := os.ReadDir(temp)
		return err == nil && len(entries) == 0
	}
	p := startParent(t, "", "TMPDIR="+temp)
	require.False(t, isEmpty())

	p.kill(t)
	require.Eventually(t, isEmpty, patience, pollInterval)
}

func TestOrphanedServerIsReclaimed(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := startParent(t, dir)
	write(t, p.url, "kept")

	postmaster, _ := postmasterStatus(filepath.Join(dir, "cluster"))
	children, err := (&gopsutil.Process{Pid: int32(p.Process.Pid)}).Children()
	require.NoError(t, err)
	for _, child := range children {
		if int(child.Pid) != postmaster {
			require.NoError(t, child.Kill()) // the guard
		}
	}
	p.kill(t)
	write(t, p.url, "orphaned")

	assert.Equal(t, "kept,orphaned", notes(t, start(t, Config{Dir: dir, Settings: quick}).URL()))
	_, err = pgx.Connect(t.Context(), p.url)
	assert.Error(t, err)
}
