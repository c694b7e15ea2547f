//go:build !unix

package process

import "os/exec"

// isolate has no process groups to work with, so the program's children may live on.
func isolate(cmd *exec.Cmd) (kill func()) {
	return func() {
		if cmd.Process != nil {
			_ = cmd.Process.Kill() // fails once it is gone
		}
	}
}
