package process

import (
	"fmt"
	"net"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAConfinedProgramConnectsOnlyToItsPorts(t *testing.T) {
	const firstWithPorts = 4
	abi, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 || abi < firstWithPorts {
		t.Skip("this kernel cannot restrict connections")
	}
	listen := func() int {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Close() })
		return listener.Addr().(*net.TCPAddr).Port
	}
	connect := func(port int) func() error {
		return exec.Command("bash", "-c", fmt.Sprintf("exec 3<>/dev/tcp/127.0.0.1/%d", port)).Run
	}
	allowed := listen()
	other := listen()
	if err := Confined([]int{allowed}, connect(allowed)); err != nil {
		t.Errorf("its own port: %v", err)
	}
	if Confined([]int{allowed}, connect(other)) == nil {
		t.Error("it connected to another port")
	}
	if err := connect(other)(); err != nil {
		t.Errorf("a program that is not confined: %v", err)
	}
}
