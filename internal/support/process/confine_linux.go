package process

import (
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Confined runs start so that a program which it starts, and that program's children, can open a connection of TCP
// only to the given ports. It uses Landlock, and where the kernel is older than 6.7 or forbids that, restricts nothing.
func Confined(ports []int, start func() error) error {
	done := make(chan error)
	go func() {
		// Landlock restricts one thread and its children. A thread that stays locked ends with its goroutine.
		runtime.LockOSThread()
		restrictThread(ports)
		done <- start()
	}()
	return <-done
}

// portRule is the kernel's landlock_net_port_attr.
type portRule struct{ access, port uint64 }

const rulePort = 2 // LANDLOCK_RULE_NET_PORT

func restrictThread(ports []int) {
	handled := unix.LandlockRulesetAttr{Handled_access_net: unix.LANDLOCK_ACCESS_NET_CONNECT_TCP}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET,
		uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return
	}
	defer func() { _ = unix.Close(int(ruleset)) }() // the thread keeps the rules
	for _, port := range ports {
		rule := portRule{access: unix.LANDLOCK_ACCESS_NET_CONNECT_TCP, port: uint64(port)}
		_, _, errno = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, rulePort, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
		if errno != 0 {
			return
		}
	}
	if unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == nil {
		_, _, _ = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0) // on failure, nothing is restricted
	}
}
