package pulumi

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/drift/drift/internal/relay"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/process"
)

// pluginProcess is one process of a plugin, and the connection to it.
type pluginProcess struct {
	plugin *Plugin
	port   int
	conn   *grpc.ClientConn
	// timeout applies to each call, and workDir is its working folder.
	timeout time.Duration
	workDir string

	// The rest is unset for a plugin that somebody else serves.
	cmd    *process.Group
	exited chan struct{}
	output *output
	// tempDir has the hooks, and anything that it writes.
	tempDir string
	// enginePort takes its logs, which nothing keeps.
	enginePort int
	stopEngine func()

	closing sync.Once
}

// launching is how a plugin's process is started.
type launching struct {
	env process.Environment
	// onlyPorts are those that it may connect to, beside the engine's, or nil for any.
	onlyPorts []int
}

// launch leaves a process that the caller closes, also after an error.
func (c *pluginProcess) launch(ctx context.Context, how launching) error {
	binary, err := filepath.Abs(c.plugin.Binary)
	if err != nil || !disk.IsFile(binary) {
		return fmt.Errorf("%s: there is no such plugin; check the path", c.plugin.Binary)
	}
	if err := c.prepare(); err != nil {
		return err
	}
	env := withHooks(process.System().With(process.Home(c.tempDir), how.env), c.tempDir)
	c.cmd = process.Command(ctx, env, binary, c.engineAddress())
	c.cmd.Dir = cmp.Or(c.workDir, c.tempDir)
	c.cmd.Stderr = c.output.writer
	stdout, err := c.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if how.onlyPorts == nil {
		err = c.cmd.Start()
	} else {
		err = process.Confined(append(slices.Clone(how.onlyPorts), c.enginePort), c.cmd.Start)
	}
	if err != nil {
		return fmt.Errorf("cannot start %s: %w", c.plugin.Binary, err)
	}
	return c.awaitPort(stdout)
}

func (c *pluginProcess) prepare() (err error) {
	c.tempDir, err = os.MkdirTemp("", "drift-")
	if err != nil {
		return err
	}
	if err := os.CopyFS(c.tempDir, hooks); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	c.enginePort = listener.Addr().(*net.TCPAddr).Port
	c.stopEngine = relay.Serve(listener, func() relay.Handler {
		return func(context.Context, string, []byte) ([][]byte, error) { return emptyAnswer, nil }
	})
	c.output, err = newOutput()
	return err
}

// emptyAnswer is a message of any type, with no field set.
var emptyAnswer = [][]byte{nil}

func (c *pluginProcess) engineAddress() string { return fmt.Sprint("127.0.0.1:", c.enginePort) }

// awaitPort reads the first line that a plugin prints.
func (c *pluginProcess) awaitPort(stdout io.Reader) error {
	printed := make(chan string, 1)
	c.exited = make(chan struct{})
	go func() {
		line, _ := bufio.NewReader(stdout).ReadString('\n') // without one, it has ended
		printed <- line
		_, _ = io.Copy(io.Discard, stdout)
		_ = c.cmd.Wait() // a broken connection shows that it has failed
		close(c.exited)
	}()
	select {
	case line := <-printed:
		port, err := strconv.Atoi(strings.TrimSpace(line))
		if err != nil {
			return c.crashed("it did not start as a plugin of Pulumi's; " + startAdvice(c.plugin.described.name))
		}
		return c.connect(port)
	case <-time.After(c.plugin.Timeout):
		return c.crashed(fmt.Sprintf("it timed out after %s without starting", c.plugin.Timeout))
	}
}

func startAdvice(name string) string {
	if IsDynamic(name) {
		return "install the project's dependencies, as with `pulumi install`"
	}
	return "check that it is one, built for this machine"
}

func (c *pluginProcess) connect(port int) (err error) {
	c.port = port
	c.conn, err = grpc.NewClient(fmt.Sprint("127.0.0.1:", port),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	return err
}

// close ends the plugin and its children. It may be called again.
func (c *pluginProcess) close() {
	c.closing.Do(func() {
		if c.conn != nil {
			_ = c.conn.Close() // nothing is waiting to be sent
		}
		if c.cmd != nil {
			c.cmd.Kill()
		}
		if c.stopEngine != nil {
			c.stopEngine()
		}
		if c.output != nil {
			c.output.close()
		}
		_ = os.RemoveAll(c.tempDir) // only a temporary folder would stay
	})
}

// invoke makes a call that is about no resource. Its error is as that of explain.
func (c *pluginProcess) invoke(ctx context.Context, method string, request, response proto.Message) error {
	return c.invokeOn(ctx, "", method, request, response)
}

// invokeOn takes the code of the dynamic provider that the call runs, if it runs one.
func (c *pluginProcess) invokeOn(ctx context.Context, code, method string, request, response proto.Message) error {
	encoded, err := proto.Marshal(request)
	if err != nil {
		return err
	}
	answers, err := c.forward(ctx, method, encoded)
	return decode(answers, c.explain(err, code), response)
}

func decode(answers [][]byte, err error, response proto.Message) error {
	switch {
	case err != nil:
		return err
	case len(answers) != 1:
		return errors.New("the plugin's answer does not fit the protocol")
	}
	return proto.Unmarshal(answers[0], response)
}

// forward returns a *provider.Crash if the plugin has stopped, and otherwise the plugin's own status.
func (c *pluginProcess) forward(ctx context.Context, method string, request []byte) ([][]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	started := time.Now()
	answers, err := relay.Forward(ctx, c.conn, method, request)
	code := status.Code(err)
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		waited := time.Since(started).Round(time.Second)
		crash := c.crashed(fmt.Sprintf("it timed out after %s without answering", waited))
		crash.TimedOut = true
		return nil, crash
	case code == codes.Canceled, code == codes.Unavailable && c.hasExited():
		return nil, c.crashed("the connection broke before it answered")
	}
	return answers, err
}

// hasExited tells a plugin that is gone from one that has passed on such a status of its API's.
func (c *pluginProcess) hasExited() bool {
	if c.cmd == nil {
		return true
	}
	select {
	case <-c.exited:
		return true
	case <-time.After(2 * time.Second):
		return false
	}
}
