package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/provider/trace"
	"github.com/drift/drift/internal/relay"
	"github.com/drift/drift/internal/support/process"
	"github.com/drift/drift/internal/support/rescue"
)

var handshake = goplugin.HandshakeConfig{
	MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
	MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
}

// quiet keeps a provider from writing logs, which hold secrets, and makes a panic print one stack.
var quiet = process.Environment{
	"TF_LOG": "off", "TF_LOG_SDK": "off", "TF_LOG_PROVIDER": "off", "TF_LOG_SDK_PROTO_DATA_DIR": "", "TF_LOG_PATH": "",
	"TF_ACC": "", "GOTRACEBACK": "single",
}

// client is one process of a provider, and the connection to it.
type client struct {
	plugin *Plugin
	// cmd and host are nil for a provider that somebody else serves.
	cmd  *process.Group
	host *goplugin.Client
	conn *grpc.ClientConn
	protocol
	// timeout applies to each call.
	timeout time.Duration
	stderr  *trace.PanicWatcher
	// dir takes its socket, and anything else that it writes.
	dir     string
	closing sync.Once
}

// rawConnection has go-plugin hand over the gRPC connection itself, instead of generated stubs.
type rawConnection struct {
	goplugin.NetRPCUnsupportedPlugin
}

func (rawConnection) GRPCServer(*goplugin.GRPCBroker, *grpc.Server) error {
	return errors.ErrUnsupported
}

func (rawConnection) GRPCClient(_ context.Context, _ *goplugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}

// launching is how a provider's process is started.
type launching struct {
	// env adds to the system's few variables. Unless it has a home folder, the provider gets an empty one.
	env process.Environment
	// dir is its working folder; by default, a temporary one.
	dir string
	// onlyPorts are those that it may connect to, or nil for any.
	onlyPorts []int
}

// launch starts the provider's process, which the caller closes.
func (p *Plugin) launch(ctx context.Context, how launching) (*client, error) {
	binary, err := filepath.Abs(p.Binary)
	if err == nil {
		_, err = os.Stat(binary)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: there is no such provider binary; check the path", p.Binary)
	}
	dir, err := os.MkdirTemp("", "drift-")
	if err != nil {
		return nil, err
	}
	env := process.System().With(process.Home(dir), how.env, quiet)
	env[goplugin.EnvUnixSocketDir] = dir
	env["TMPDIR"] = dir // where older releases of go-plugin put their socket

	c := &client{plugin: p, cmd: process.Command(ctx, env, binary), stderr: &trace.PanicWatcher{}, dir: dir}
	c.timeout = p.Timeout
	c.cmd.Dir = cmp.Or(how.dir, dir)
	started := time.Now()
	if how.onlyPorts == nil {
		err = c.connect()
	} else {
		err = process.Confined(how.onlyPorts, func() error { return rescue.Try(c.connect) })
	}
	if err == nil {
		return c, nil
	}
	// The library's error quotes whatever the program printed, so it is not shown.
	if time.Since(started) >= p.Timeout {
		return nil, c.crashed(fmt.Sprintf("it timed out after %s without starting", p.Timeout))
	}
	return nil, c.crashed("it did not start as a provider of protocol 5 or 6; " +
		"check that it is one, built for this machine")
}

// attach connects to a provider that is already being served, as by a test.
func (p *Plugin) attach(server Reattach) (*client, error) {
	dial := func(ctx context.Context, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, server.Addr.Network, server.Addr.String)
	}
	conn, err := grpc.NewClient("passthrough:///provider", grpc.WithContextDialer(dial),
		grpc.WithTransportCredentials(insecure.NewCredentials()))
	const oldest = 5 // where a harness does not say
	version := protocol(cmp.Or(server.ProtocolVersion, oldest))
	return &client{plugin: p, conn: conn, protocol: version, timeout: p.Timeout, stderr: &trace.PanicWatcher{}}, err
}

func (c *client) connect() error {
	plugins := goplugin.PluginSet{"provider": rawConnection{}}
	c.host = goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig:  handshake,
		VersionedPlugins: map[int]goplugin.PluginSet{5: plugins, 6: plugins},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC},
		AutoMTLS:         !c.plugin.hasPrivateSocket(),
		GRPCDialOptions:  relay.DialOptions(),
		SkipHostEnv:      true,
		Cmd:              c.cmd.Cmd,
		StartTimeout:     c.plugin.Timeout,
		Stderr:           c.stderr,
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Off}),
	})
	dispenser, err := c.host.Client()
	if err != nil {
		return err
	}
	// A binary that was repackaged may not say what it links, but then its socket shows it.
	if strings.HasPrefix(c.host.ReattachConfig().Addr.String(), filepath.Join(c.dir, "plugin")) {
		c.plugin.socketIsPrivate.Store(true)
	}
	conn, err := dispenser.Dispense("provider")
	c.conn, _ = conn.(*grpc.ClientConn)
	c.protocol = protocol(c.host.NegotiatedVersion())
	return err
}

// hasPrivateSocket reports whether the provider will listen in its own folder, which only this user can enter,
// and not on a port. It then needs no certificates, whose making takes most of the time to start a small provider.
func (p *Plugin) hasPrivateSocket() bool {
	p.findSocket.Do(func() {
		p.socketIsPrivate.Store(runtime.GOOS != "windows" && links(p.Binary, "github.com/hashicorp/go-plugin"))
	})
	return p.socketIsPrivate.Load()
}

// executable names the file that is running. On Linux that is the provider itself, though a script started it.
func (c *client) executable() string {
	running, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", c.cmd.Process.Pid))
	if err != nil {
		return c.cmd.Path
	}
	return running
}

// close ends the provider and its children. It may be called again.
func (c *client) close() {
	c.closing.Do(func() {
		if c.cmd == nil {
			_ = c.conn.Close() // nothing is waiting to be sent
			return
		}
		c.cmd.Kill()
		c.host.Kill()
		_ = os.RemoveAll(c.dir) // only a temporary folder would stay
	})
}

// invoke makes a call that has one answer.
func (c *client) invoke(ctx context.Context, method string, request, response message) error {
	encoded, err := proto.Marshal(request.Interface())
	if err != nil {
		return err
	}
	answers, err := c.forward(ctx, method, encoded)
	return response.fill(answers, err)
}

// fill reads what forward has returned.
func (m message) fill(answers [][]byte, err error) error {
	_, crashed := errors.AsType[*provider.Crash](err)
	switch {
	case !crashed && status.Code(err) == codes.Unknown:
		return provider.Diagnostic{Text: status.Convert(err).Message()} // the provider's own error
	case err != nil:
		return err
	case len(answers) != 1:
		return errMisfit
	}
	return proto.Unmarshal(answers[0], m.Interface())
}

// forward turns a broken connection into a *provider.Crash, after which the client is closed.
func (c *client) forward(ctx context.Context, method string, request []byte) ([][]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	started := time.Now()
	answers, err := relay.Forward(ctx, c.conn, c.service()+method, request)
	switch status.Code(err) {
	case codes.DeadlineExceeded:
		waited := time.Since(started).Round(time.Second)
		crash := c.crashed(fmt.Sprintf("it timed out after %s without answering", waited))
		crash.TimedOut = true
		return nil, crash
	case codes.Unavailable, codes.Canceled, codes.Internal:
		return nil, c.crashed("the connection broke before it answered")
	default:
		return answers, err
	}
}

// service is what the name of each method starts with.
func (p protocol) service() string { return fmt.Sprintf("/tfplugin%d.Provider/", p) }

// crashed closes the client, which also waits for the last of the provider's output.
func (c *client) crashed(cause string) *provider.Crash {
	c.close()
	text, sites := c.plugin.blame.Panic(c.stderr.String(), c.plugin.Binary, c.plugin.Source)
	return &provider.Crash{Binary: c.plugin.Binary, Cause: cause, Panic: text, Sites: sites}
}
