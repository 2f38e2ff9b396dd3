package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

const (
	oldestVersion = 15
	// downloadVersion is fetched for a new cluster when no Postgres is installed.
	downloadVersion = 17
	// rootCache holds root's downloads, since Postgres's user cannot enter root's home.
	rootCache = "/var/cache/payonce"
)

// installPatterns are where package managers put a server that is not on PATH.
var installPatterns = []string{
	"/usr/lib/postgresql/*/bin",         // Debian, Ubuntu
	"/usr/pgsql-*/bin",                  // Red Hat
	"/opt/homebrew/opt/postgresql*/bin", // Homebrew on Apple silicon
	"/usr/local/opt/postgresql*/bin",    // Homebrew on Intel
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

var downloads = map[int]embeddedpostgres.PostgresVersion{
	15: embeddedpostgres.V15,
	16: embeddedpostgres.V16,
	17: embeddedpostgres.V17,
	18: embeddedpostgres.V18,
}

// installation is a directory of Postgres programs.
type installation struct {
	bin   string
	lease *embeddedpostgres.Installation // nil unless downloaded
}

func (i installation) program(name string) string { return filepath.Join(i.bin, name) }

func (i installation) release() error {
	if i.lease == nil {
		return nil
	}
	return i.lease.Release()
}

// findInstallation returns programs of the given major version, or of the
// newest one for anyVersion. It downloads them if none are installed.
func findInstallation(ctx context.Context, user runAs, major int) (installation, error) {
	if bin := newestInstalled(user, candidateDirs(), major); bin != "" {
		return installation{bin: bin}, nil
	}
	need := fmt.Sprintf("the data needs Postgres %d, which is not installed", major)
	if major == anyVersion {
		need = fmt.Sprintf("no Postgres %d or newer is installed", oldestVersion)
		major = downloadVersion
	}
	install, err := download(ctx, user, major)
	if err != nil {
		return installation{}, fmt.Errorf("%s, and downloading it failed (install it with your package manager): %w", need, err)
	}
	return install, nil
}

func candidateDirs() []string {
	var dirs []string
	if path, err := exec.LookPath("postgres"); err == nil {
		if path, err = filepath.EvalSymlinks(path); err == nil {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	for _, pattern := range installPatterns {
		matches, _ := filepath.Glob(pattern) // fails only for a malformed pattern
		dirs = append(dirs, matches...)
	}
	return dirs
}

// newestInstalled returns the best of dirs, or "" if none will do.
func newestInstalled(user runAs, dirs []string, major int) string {
	best, bestVersion := "", oldestVersion-1
	for _, dir := range dirs {
		version := installedVersion(user, dir)
		if version > bestVersion && (major == anyVersion || major == version) {
			best, bestVersion = dir, version
		}
	}
	return best
}

// installedVersion returns 0 if dir has no server that user can run.
func installedVersion(user runAs, dir string) (major int) {
	output, _ := user.command(filepath.Join(dir, "postgres"), "--version").Output()
	_, _ = fmt.Sscanf(string(output), "postgres (PostgreSQL) %d", &major)
	return major
}

func download(ctx context.Context, user runAs, major int) (installation, error) {
	version, ok := downloads[major]
	if !ok {
		return installation{}, errors.New("no build of that version is known")
	}
	var provider embeddedpostgres.DownloadProvider
	if user.dropsRoot() {
		provider.CacheDir = rootCache
	}
	lease, err := provider.Acquire(ctx, embeddedpostgres.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return installation{}, err
	}
	if user.dropsRoot() {
		// The library makes these two private, but they hold only public programs.
		for _, dir := range []string{rootCache, filepath.Dir(lease.Dir)} {
			if err := os.Chmod(dir, 0o755); err != nil { //nolint:gosec // See above.
				return installation{}, errors.Join(err, lease.Release())
			}
		}
	}
	return installation{bin: filepath.Join(lease.Dir, "bin"), lease: lease}, nil
}
