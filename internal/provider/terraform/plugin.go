// Package terraform talks to a provider binary over plugin protocol 5 or 6, with
// no Terraform CLI in between.
package terraform

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"
	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/drift/drift/internal/support/process"
)

var (
	handshake = goplugin.HandshakeConfig{
		MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
		MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
	}
	binaryName = regexp.MustCompile(`^terraform-provider-([a-zA-Z0-9-]+)(?:_v?(\d+\.\d+\.\d+[\w.+-]*?))?(?:_x\d)?(?:\.exe)?$`)
)

// IsBinary reports whether a file is a provider, and so safe to run as one.
func IsBinary(name string) bool {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 && filepath.Ext(name) != ".exe" {
		return false
	}
	if binaryName.MatchString(filepath.Base(name)) {
		return true
	}
	build, err := buildinfo.ReadFile(name)
	return err == nil && build.Main.Path != "github.com/hashicorp/terraform" &&
		slices.ContainsFunc(build.Deps, func(module *debug.Module) bool { return module.Path == "github.com/hashicorp/terraform-plugin-go" })
}

// Identify returns the provider's type and release, where its file name has them.
func Identify(binary string) (providerType, release string) {
	if match := binaryName.FindStringSubmatch(filepath.Base(binary)); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

// Provider is a running provider.
type Provider struct {
	// NeedsSchemaCall is set by Schema, unless the provider says that it works without being asked for one.
	NeedsSchemaCall bool

	name     string
	timeout  time.Duration
	cmd      *process.Group
	client   *goplugin.Client
	conn     *grpc.ClientConn
	protocol int
	stderr   *panicWatcher
	// dir takes its socket, and anything else that it writes.
	dir string
}

// connection hands over the gRPC connection itself, instead of generated stubs.
type connection struct {
	goplugin.NetRPCUnsupportedPlugin
}

func (connection) GRPCServer(*goplugin.GRPCBroker, *grpc.Server) error {
	return errors.ErrUnsupported
}

func (connection) GRPCClient(_ context.Context, _ *goplugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}

// Options say how a provider runs.
type Options struct {
	// Timeout applies to its start, and to each call.
	Timeout time.Duration
	// Env adds to the system's few variables. Unless it has a home folder, the provider gets an empty one.
	Env process.Environment
	// Dir is its working folder; by default, a temporary one.
	Dir string
}

// quiet keeps a provider from writing logs, which hold secrets, and makes a panic print one stack.
var quiet = process.Environment{
	"TF_LOG": "off", "TF_LOG_SDK": "off", "TF_LOG_PROVIDER": "off", "TF_LOG_SDK_PROTO_DATA_DIR": "", "TF_LOG_PATH": "",
	"TF_ACC": "", "GOTRACEBACK": "single",
}

// Start runs a provider, which the caller closes.
func Start(ctx context.Context, binary string, options Options) (*Provider, error) {
	timeout := options.Timeout
	absolute, err := filepath.Abs(binary)
	if err == nil {
		_, err = os.Stat(absolute)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: there is no such provider binary; check the path", binary)
	}
	dir, err := os.MkdirTemp("", "drift-")
	if err != nil {
		return nil, err
	}
	env := process.System().With(process.Home(dir), options.Env, quiet)
	env[goplugin.EnvUnixSocketDir] = dir
	p := &Provider{name: binary, timeout: timeout, stderr: &panicWatcher{}, dir: dir}
	p.cmd = process.Command(ctx, env, absolute)
	p.cmd.Dir = cmp.Or(options.Dir, dir)
	plugins := goplugin.PluginSet{"provider": connection{}}
	p.client = goplugin.NewClient(&goplugin.ClientConfig{
		HandshakeConfig: handshake, VersionedPlugins: map[int]goplugin.PluginSet{5: plugins, 6: plugins},
		AllowedProtocols: []goplugin.Protocol{goplugin.ProtocolGRPC}, AutoMTLS: true, SkipHostEnv: true,
		Cmd: p.cmd.Cmd, StartTimeout: timeout, Stderr: p.stderr, Logger: hclog.New(&hclog.LoggerOptions{Level: hclog.Off}),
	})
	started := time.Now()
	if err := p.connect(); err != nil {
		// The library's error quotes whatever the program printed.
		cause := "it did not start as a provider of protocol 5 or 6; check that it is one, built for this machine"
		if time.Since(started) >= timeout {
			cause = fmt.Sprintf("it timed out after %s without starting", timeout)
		}
		return nil, p.crashed(cause)
	}
	return p, nil
}

func (p *Provider) connect() error {
	protocol, err := p.client.Client()
	if err != nil {
		return err
	}
	conn, err := protocol.Dispense("provider")
	p.conn, _ = conn.(*grpc.ClientConn)
	p.protocol = p.client.NegotiatedVersion()
	return err
}

// executable names the file that is running. On Linux that is the provider itself, though a script started it.
func (p *Provider) executable() string {
	running, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", p.cmd.Process.Pid))
	if err != nil {
		return p.cmd.Path
	}
	return running
}

// Close ends the provider and its children. It may be called again.
func (p *Provider) Close() {
	p.cmd.Kill()
	p.client.Kill()
	_ = os.RemoveAll(p.dir) // only a temporary folder would stay
}

// call turns a broken connection into a *Crash, after which the provider is closed.
func (p *Provider) call(ctx context.Context, method string, request, response message) error {
	ctx, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	started := time.Now()
	err := p.conn.Invoke(ctx, fmt.Sprintf("/tfplugin%d.Provider/%s", p.protocol, method), request.Interface(), response.Interface())
	switch status.Code(err) {
	case codes.DeadlineExceeded:
		crash := p.crashed(fmt.Sprintf("it timed out after %s without answering", time.Since(started).Round(time.Second)))
		crash.TimedOut = true
		return crash
	case codes.Unavailable, codes.Canceled, codes.Internal:
		return p.crashed("the connection broke before it answered")
	case codes.Unknown:
		return Refusal(status.Convert(err).Message()) // the provider's own error
	}
	return err
}

// crashed closes the provider, which also waits for the last of its output.
func (p *Provider) crashed(cause string) *Crash {
	p.Close()
	return newCrash(p.name, cause, p.stderr.String())
}
