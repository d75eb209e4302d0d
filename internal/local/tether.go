package local

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// tetherScript leaves a watcher behind and becomes the program. The watcher
// blocks on a pipe that only the parent can write to, so its read returns when
// the parent dies, however it dies. It then signals its own process group,
// whose id cannot have been reused while the watcher is in it.
const tetherScript = `
( (read -r _ <&%[1]d; kill -s CONT 0; kill -%[2]d 0) >/dev/null 2>&1 & )
exec "$@" %[1]d<&-`

// Tether starts cmd so that it gets the signal last when this process dies,
// even by kill -9. The program has its own process group, which Ctrl-C in the
// terminal does not reach. Call wait in place of cmd.Wait.
func Tether(cmd *exec.Cmd, last syscall.Signal) (wait func() error, err error) {
	watched, held, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()

	script := fmt.Sprintf(tetherScript, 3+len(cmd.ExtraFiles), int(last))
	cmd.Args = append([]string{"sh", "-c", script, "onsale-tether", cmd.Path}, cmd.Args[1:]...)
	cmd.Path = "/bin/sh"
	cmd.ExtraFiles = append(cmd.ExtraFiles, watched)
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true

	if err := cmd.Start(); err != nil {
		held.Close()
		return nil, err
	}
	return func() error {
		defer held.Close()
		return cmd.Wait()
	}, nil
}
