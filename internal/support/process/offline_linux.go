package process

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// offlineName is what drift's executable is started as, inside a new network, to set that up.
const offlineName = "drift-offline"

// Offline is Command for a program that is to have no network but a loopback of its own. So the servers that it starts
// itself work, and no other can be reached. Where the system allows no such namespace, it restricts nothing.
func Offline(ctx context.Context, env Environment, name string, args ...string) *Group {
	program, err := exec.LookPath(name)
	if err != nil || !canBeOffline() {
		return Command(ctx, env, name, args...)
	}
	return inNewNetwork(ctx, env, append([]string{program}, args...))
}

var canBeOffline = sync.OnceValue(func() bool {
	cmd := inNewNetwork(context.Background(), Inherited(), nil)
	defer cmd.Kill()
	return cmd.Run() == nil
})

func inNewNetwork(ctx context.Context, env Environment, command []string) *Group {
	g := Command(ctx, env, "/proc/self/exe", command...)
	g.Args[0] = offlineName
	g.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET
	g.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}}
	g.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}}
	g.SysProcAttr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	return g
}

// init does the work of that start. It comes before main, so that it holds for any program that has this package.
func init() {
	if os.Args[0] != offlineName {
		return
	}
	err := raiseLoopback()
	if err == nil && len(os.Args) == 1 {
		os.Exit(0)
	}
	if err == nil {
		err = syscall.Exec(os.Args[1], os.Args[1:], os.Environ())
	}
	fmt.Fprintln(os.Stderr, "drift:", err)
	os.Exit(1)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, _ := unix.NewIfreq("lo") // only a long name fails
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
