package proxy

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// isStranger reports whether the other end of a loopback connection belongs to no
// descendant of this process. Only Linux's /proc tells, so elsewhere nobody is one.
func isStranger(conn net.Conn) bool {
	table, err := os.ReadFile("/proc/net/tcp")
	if err != nil {
		return false
	}
	table6, _ := os.ReadFile("/proc/net/tcp6") // missing without IPv6
	from := conn.RemoteAddr().(*net.TCPAddr).Port
	to := conn.LocalAddr().(*net.TCPAddr).Port
	socket := socketOf(string(table)+string(table6), from, to)
	if socket == "" {
		return true
	}
	children := childrenByParent()
	family := children[strconv.Itoa(os.Getpid())]
	for len(family) > 0 {
		if holds(family[0], socket) {
			return false
		}
		family = append(family[1:], children[family[0]]...)
	}
	return true
}

// holds reports whether a process has a socket open.
func holds(pid, socket string) bool {
	descriptors, _ := filepath.Glob(filepath.Join("/proc", pid, "fd", "*")) // the pattern is valid
	return slices.ContainsFunc(descriptors, func(descriptor string) bool {
		target, _ := os.Readlink(descriptor) // empty once it is closed
		return target == socket
	})
}

// socketOf names the open socket from one port to another, as a descriptor's link does.
func socketOf(table string, from, to int) string {
	const local, remote, inode = 1, 2, 9
	fromPort := fmt.Sprintf(":%04X", from)
	toPort := fmt.Sprintf(":%04X", to)
	for line := range strings.Lines(table) {
		if !strings.Contains(line, fromPort) {
			continue
		}
		columns := strings.Fields(line)
		isOpen := len(columns) > inode && columns[inode] != "0"
		if isOpen && strings.HasSuffix(columns[local], fromPort) && strings.HasSuffix(columns[remote], toPort) {
			return "socket:[" + columns[inode] + "]"
		}
	}
	return ""
}

func childrenByParent() map[string][]string {
	children := map[string][]string{}
	processes, _ := os.ReadDir("/proc") // one of its files was just read
	for _, process := range processes {
		if _, err := strconv.Atoi(process.Name()); err != nil {
			continue
		}
		// After the name in brackets come the state and the parent.
		stat, _ := os.ReadFile(filepath.Join("/proc", process.Name(), "stat")) // empty once it has ended
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) > 1 {
			children[fields[1]] = append(children[fields[1]], process.Name())
		}
	}
	return children
}
