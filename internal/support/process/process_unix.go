//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// isolate puts cmd in a process group of its own. The group's leader is a shell
// that waits on a pipe from drift and then ends them all, so that nothing is left
// even when drift is killed outright.
func isolate(cmd *exec.Cmd) (kill func()) {
	watchdog := exec.Command("/bin/sh", "-c", "read line; kill -s KILL 0")
	watchdog.Env = Environment{}.List()
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	leader := cmd
	_, err := watchdog.StdinPipe()
	if err == nil {
		err = watchdog.Start()
	}
	if err == nil { // without a shell, the program leads the group itself
		leader = watchdog
		cmd.SysProcAttr.Pgid = watchdog.Process.Pid
	}
	return func() {
		if leader.Process != nil {
			_ = syscall.Kill(-leader.Process.Pid, syscall.SIGKILL) // fails once all are gone
		}
		if leader == watchdog {
			_ = watchdog.Wait() // it was killed
		}
	}
}
