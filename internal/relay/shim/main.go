package shim

import (
	"cmp"
	"encoding/gob"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/process"
)

// IsShim reports whether this process has been started under the name of one of a command's shims.
func IsShim() bool {
	dir := os.Getenv(dirVariable)
	return dir != "" && disk.IsFile(filepath.Join(dir, filepath.Base(os.Args[0])))
}

// Main runs the real program, and returns its exit status.
func Main() int {
	conn, err := net.Dial("unix", filepath.Join(os.Getenv(dirVariable), socketName))
	if err != nil {
		fmt.Fprintln(os.Stderr, "drift has ended, and so cannot start", filepath.Base(os.Args[0]))
		return 1
	}
	defer conn.Close()
	request := Request{Name: filepath.Base(os.Args[0]), Args: os.Args[1:], Env: process.Inherited()}
	request.Dir, _ = os.Getwd() // without one, the real program fails
	var answer reply
	if err := cmp.Or(gob.NewEncoder(conn).Encode(request), gob.NewDecoder(conn).Decode(&answer)); err != nil {
		fmt.Fprintln(os.Stderr, "drift:", err)
		return 1
	}
	if answer.Program == "" {
		_, _ = os.Stdout.Write(answer.Stdout) // nobody else could be told
		_, _ = os.Stderr.Write(answer.Stderr)
		return answer.Status
	}

	cmd := exec.Command(answer.Program, request.Args...)
	cmd.Env = answer.Env.List()
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if err := cmd.Start(); err != nil {
		return statusOf(cmd, err, os.Stderr)
	}
	go func() {
		for received := range signals {
			_ = cmd.Process.Signal(received) // fails once it has ended
		}
	}()
	return statusOf(cmd, cmd.Wait(), os.Stderr)
}
