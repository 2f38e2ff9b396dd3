package localpg

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
)

// runAs is the user that Postgres runs as. The zero value is the current user.
type runAs struct {
	credential *syscall.Credential
}

// chooseUser finds an unprivileged user when we are root, as whom Postgres
// refuses to run. An existing cluster stays with its owner.
func chooseUser(cluster string) (runAs, error) {
	if os.Geteuid() != 0 {
		return runAs{}, nil
	}
	var stat syscall.Stat_t
	exists := syscall.Stat(cluster, &stat) == nil
	if exists && stat.Uid != 0 {
		return runAs{&syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}}, nil
	}

	account, err := user.Lookup("postgres")
	if err != nil {
		account, err = user.Lookup("nobody")
	}
	if err != nil {
		return runAs{}, fmt.Errorf("find an unprivileged user for Postgres: %w", err)
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return runAs{}, err
	}
	u := runAs{&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}} //nolint:gosec // On macOS, nobody's -2 is meant to wrap.
	if exists {
		return u, u.own(cluster) // a copy that root made
	}
	return u, nil
}

func (u runAs) dropsRoot() bool { return u.credential != nil }

// own gives the user everything under dir.
func (u runAs) own(dir string) error {
	if !u.dropsRoot() {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return root.Lchown(path, int(u.credential.Uid), int(u.credential.Gid))
	})
}

// command prepares a Postgres program. It gets a session of its own, so that
// Ctrl-C lets the application drain first, and none of our environment, where
// PG variables would steer it and secrets would reach another user.
func (u runAs) command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...) //nolint:noctx // Postgres outlives the context that starts it.
	cmd.Dir = "/"
	cmd.Env = []string{"LC_ALL=C", "PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: u.credential}
	return cmd
}
