package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
)

// StartPostgres runs PostgreSQL on the data in dir, creating it if need be.
// The URL names a superuser and a database called onsale.
func StartPostgres(ctx context.Context, dir string) (*Server, error) {
	postgres, err := Find("postgres")
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	data := filepath.Join(dir, "data")
	if _, err := os.Stat(data); errors.Is(err, fs.ErrNotExist) {
		if err := createCluster(ctx, postgres, dir, data); err != nil {
			return nil, fmt.Errorf("create PostgreSQL's data in %s: %w", dir, err)
		}
	}
	folder, err := occupy(ctx, data)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	at, err := claimEndpoint(ctx, dir)
	if err != nil {
		return nil, err
	}

	cmd, err := clusterCommand(context.WithoutCancel(ctx), folder, postgres,
		"--listen_addresses="+loopback,
		"--port="+strconv.Itoa(at.Port),
		"--unix_socket_directories=",
		"--max_connections=300",
		"--shared_buffers=256MB",
		"--max_wal_size=4GB",
		"--jit=off",
	)
	if err != nil {
		return nil, err
	}
	url := fmt.Sprintf("postgres://postgres:%s@%s/onsale?sslmode=disable", at.Secret, at.addr())
	return child{
		name: "PostgreSQL", url: url, dir: dir, cmd: cmd,
		stop: syscall.SIGINT,
		// SIGQUIT skips the checkpoint just as SIGKILL does, but it also ends
		// the backends and frees the shared memory.
		crash: syscall.SIGQUIT,
		ping: func(ctx context.Context) error {
			conn, err := pgconn.Connect(ctx, url)
			if err != nil {
				return err
			}
			return conn.Close(ctx)
		},
	}.start(ctx)
}

// createCluster builds the data folder under another name and renames it, so
// that an interrupted first start leaves nothing half made.
func createCluster(ctx context.Context, postgres, dir, data string) error {
	at, err := claimEndpoint(ctx, dir)
	if err != nil {
		return err
	}
	draft := data + ".new"
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := os.Mkdir(draft, 0o700); err != nil {
		return err
	}
	if os.Geteuid() == 0 {
		if err := giveAway(draft); err != nil {
			return err
		}
	}
	folder, err := os.Open(draft)
	if err != nil {
		return err
	}
	defer folder.Close()

	run := func(input, program string, args ...string) error {
		cmd, err := clusterCommand(ctx, folder, program, args...)
		if err != nil {
			return err
		}
		cmd.Stdin = strings.NewReader(input)
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", program, err, out)
		}
		return nil
	}
	// The initdb beside postgres is of the same version; one on PATH may not be.
	if postgres, err = filepath.EvalSymlinks(postgres); err != nil {
		return err
	}
	err = run("", filepath.Join(filepath.Dir(postgres), "initdb"), "--username=postgres",
		"--encoding=UTF8", "--locale=C", "--auth-local=reject", "--auth-host=scram-sha-256")
	if err != nil {
		return err
	}
	// Standard input keeps the password out of the process list.
	setup := fmt.Sprintf("ALTER ROLE postgres PASSWORD '%s'\nCREATE DATABASE onsale\n", at.Secret)
	if err := run(setup, postgres, "--single", "--exit_on_error=on", "postgres"); err != nil {
		return err
	}
	return os.Rename(draft, data)
}

// clusterCommand prepares one of PostgreSQL's programs to work on the open
// data folder. They refuse to run as root, so root runs them as the folder's owner.
func clusterCommand(ctx context.Context, folder *os.File, program string, args ...string) (*exec.Cmd, error) {
	path, err := filepath.Abs(folder.Name())
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = "/"
	cmd.ExtraFiles = []*os.File{folder}
	if os.Geteuid() == 0 {
		var stat syscall.Stat_t
		if err := syscall.Fstat(int(folder.Fd()), &stat); err != nil {
			return nil, err
		}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}}
		if runtime.GOOS == "linux" {
			// The owner may not cross the folders above, such as /root.
			path = "/proc/self/fd/3"
		}
	}
	cmd.Env = []string{"PGDATA=" + path, "LC_ALL=C", "PATH=/usr/bin:/bin"}
	return cmd, nil
}

// giveAway hands a folder that root made to an unprivileged account.
func giveAway(dir string) error {
	account, err := user.Lookup("postgres")
	if err != nil {
		account, err = user.Lookup("nobody")
	}
	if err != nil {
		return fmt.Errorf("PostgreSQL does not run as root, and there is no postgres or nobody account: %w", err)
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return err
	}
	return os.Chown(dir, uid, gid)
}
