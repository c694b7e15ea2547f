//go:build !unix

package process

import "os/exec"

func isolate(*exec.Cmd) {}

// Kill ends a started command. Without process groups, its children may live on.
func Kill(cmd *exec.Cmd) {
	if cmd.Process != nil {
		_ = cmd.Process.Kill() // fails once it is gone
	}
}
