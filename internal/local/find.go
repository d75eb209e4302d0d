package local

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

// Find returns the path of a program such as postgres, redis-server or
// pgbouncer. If it is missing, the error says how to install it.
//
// scripts/install.sh looks in the same places.
func Find(program string) (string, error) {
	if path, err := exec.LookPath(program); err == nil {
		return path, nil
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin",
		"/usr/pgsql-*/bin",
		"/usr/sbin",
		"/opt/homebrew/bin",
		"/opt/homebrew/opt/*/bin",
		"/usr/local/opt/*/bin",
		filepath.Join(condaHome(), cmp.Or(packagesOf(program).conda, program), "bin"),
		filepath.Join(condaHome(), "*", "bin"),
	} {
		paths, _ := filepath.Glob(filepath.Join(pattern, program)) // a bad pattern matches nothing
		if len(paths) > 0 {
			return slices.Max(paths), nil // the newest version
		}
	}
	return "", fmt.Errorf("%s is not installed; install it with:\n\n    %s", program, installCommand(program))
}

// condaHome holds one conda-forge environment per package. Root's is outside
// its home, where the account that runs PostgreSQL could not read it.
func condaHome() string {
	if os.Geteuid() == 0 {
		return "/opt/onsale"
	}
	return filepath.Join(os.Getenv("HOME"), ".local", "share", "onsale")
}

// packageNames differ from the program's own name only where they are set.
type packageNames struct{ debian, fedora, conda, brew string }

func packagesOf(program string) packageNames {
	switch program {
	case "postgres", "initdb", "psql", "pg_ctl":
		return packageNames{debian: "postgresql", fedora: "postgresql-server", conda: "postgresql", brew: "postgresql@17"}
	case "redis-server":
		return packageNames{fedora: "redis", brew: "redis"}
	case "valkey-server":
		return packageNames{fedora: "valkey", brew: "valkey"}
	}
	return packageNames{}
}

func installCommand(program string) string {
	has := func(tool string) bool {
		_, err := exec.LookPath(tool)
		return err == nil
	}
	sudo := "sudo "
	if os.Geteuid() == 0 {
		sudo = ""
	}
	names := packagesOf(program)
	switch {
	case runtime.GOOS == "darwin":
		return "brew install " + cmp.Or(names.brew, program)
	case has("apt-get") && program != "valkey-server": // Debian 12 has no Valkey
		return sudo + "apt-get install " + cmp.Or(names.debian, program)
	case has("dnf"):
		return sudo + "dnf install " + cmp.Or(names.fedora, program)
	}
	name := cmp.Or(names.conda, program)
	return fmt.Sprintf("micromamba create -y -p %q -c conda-forge %s", filepath.Join(condaHome(), name), name)
}
