// Package shim lets drift act each time that a command starts some program, such as terraform, however deep down.
//
// Start puts drift's own executable on the command's PATH, under those programs' names. Started so, it runs Main,
// which asks the drift that started the command for an environment, and runs the real program in that.
//
// It assumes that the command finds the programs through its environment, and passes that on.
package shim

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/support/rescue"
)

// dirVariable names the folder with the shims and the socket, which only this user can enter.
const dirVariable = "DRIFT_SHIMS"

const socketName = "socket"

// Request is one start of a program.
type Request struct {
	Name string
	Args []string
	Dir  string
	Env  process.Environment
}

// Launch is how the real program is to be run.
type Launch struct {
	Env process.Environment
	// NeedsNetwork has drift itself run it, since the command may have none.
	NeedsNetwork bool
	// Ended, if set, is called once it has.
	Ended func()
}

// Handler is called for each start, from any goroutine. Its error is shown as the program's.
type Handler func(Request) (Launch, error)

// reply is what a shim is told: a program to run, or else what came of it.
type reply struct {
	Program        string
	Env            process.Environment
	Stdout, Stderr []byte
	Status         int
}

// Server answers the shims of one command.
type Server struct {
	dir      string
	programs map[string]string
	listener net.Listener
	serving  sync.WaitGroup
}

// Start makes a shim for each of some programs, by its name. The caller closes the server.
func Start(ctx context.Context, programs map[string]string, handle Handler) (*Server, error) {
	dir, err := os.MkdirTemp("", "drift-")
	if err != nil {
		return nil, err
	}
	s := &Server{dir: dir, programs: programs}
	if err := s.listen(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	s.serving.Go(func() {
		for {
			conn, err := s.listener.Accept()
			if err != nil {
				return
			}
			s.serving.Go(func() { s.serve(ctx, conn, handle) })
		}
	})
	return s, nil
}

func (s *Server) listen() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	link := os.Symlink
	if runtime.GOOS == "windows" {
		link = os.Link // a symbolic one takes a privilege
	}
	for name := range s.programs {
		if err := link(self, s.Path(name)); err != nil {
			return err
		}
	}
	s.listener, err = net.Listen("unix", filepath.Join(s.dir, socketName))
	return err
}

// Path returns that of a program's shim.
func (s *Server) Path(name string) string { return filepath.Join(s.dir, name) }

// Lead returns an environment that finds the shims first.
func (s *Server) Lead(env process.Environment) process.Environment {
	return env.With(process.Environment{dirVariable: s.dir, "PATH": s.pathPrefix() + env["PATH"]})
}

func (s *Server) pathPrefix() string { return s.dir + string(filepath.ListSeparator) }

// Close waits for the programs that are still running, so the command must have been ended.
func (s *Server) Close() {
	_ = s.listener.Close() // it only stops listening
	s.serving.Wait()
	_ = os.RemoveAll(s.dir) // only a temporary folder would stay
}

func (s *Server) serve(ctx context.Context, conn net.Conn, handle Handler) {
	defer conn.Close()
	var request Request
	if gob.NewDecoder(conn).Decode(&request) != nil {
		return
	}
	// A real program that is a script for another must not come back here.
	request.Env["PATH"] = strings.Replace(request.Env["PATH"], s.pathPrefix(), "", 1)
	delete(request.Env, dirVariable)
	var launch Launch
	err := rescue.Try(func() (err error) {
		launch, err = handle(request)
		return err
	})
	answer := reply{Program: s.programs[request.Name], Env: launch.Env}
	switch {
	case err != nil:
		answer = reply{Stderr: fmt.Appendln(nil, "drift:", err), Status: 1}
	case launch.NeedsNetwork:
		answer = runHere(ctx, answer, request)
	}
	_ = gob.NewEncoder(conn).Encode(answer) // a shim that is gone has ended too
	_, _ = io.Copy(io.Discard, conn)        // until it has
	if launch.Ended != nil {
		_ = rescue.Do(launch.Ended) // its calls then count as not recorded
	}
}

func runHere(ctx context.Context, planned reply, request Request) reply {
	cmd := process.Command(ctx, planned.Env, planned.Program, request.Args...)
	defer cmd.Kill()
	var stdout, stderr bytes.Buffer
	cmd.Dir = request.Dir
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	status := statusOf(cmd.Cmd, cmd.Run(), &stderr)
	return reply{Stdout: stdout.Bytes(), Stderr: stderr.Bytes(), Status: status}
}

// statusOf returns the exit status of a program that has been run, and says so if it could not be started.
func statusOf(cmd *exec.Cmd, err error, stderr io.Writer) int {
	if cmd.ProcessState == nil {
		fmt.Fprintln(stderr, "drift:", err)
	}
	return cmd.ProcessState.ExitCode()
}
