package proxy

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// isStranger reports whether the other end of a loopback connection belongs to no
// descendant of this process. Only Linux's /proc tells, so elsewhere nobody is one.
func (l *descendantsOnly) isStranger(conn net.Conn) bool {
	socket, canTell := socketBetween(conn.RemoteAddr().(*net.TCPAddr), conn.LocalAddr().(*net.TCPAddr))
	if socket == "" {
		return canTell
	}
	if isDescendant(l.lastPeer) && socketsOf(l.lastPeer)[socket] {
		return false
	}
	for _, pid := range descendantsOf(strconv.Itoa(os.Getpid())) {
		if socketsOf(pid)[socket] {
			l.lastPeer = pid
			return false
		}
	}
	return true
}

// socketBetween names the open socket from one address to another, as a descriptor's link does.
func socketBetween(from, to *net.TCPAddr) (socket string, canTell bool) {
	if inode := lookUpSocket(from, to); inode != 0 {
		return fmt.Sprintf("socket:[%d]", inode), true
	}
	return listedSocket(from, to) // a sandbox may refuse the look-up
}

// listedSocket is socketBetween by the tables in /proc.
func listedSocket(from, to *net.TCPAddr) (socket string, canTell bool) {
	table, err := os.Open("/proc/net/tcp")
	if err != nil {
		return "", false
	}
	defer table.Close()
	tables := io.Reader(table)
	if table6, err := os.Open("/proc/net/tcp6"); err == nil {
		defer table6.Close()
		tables = io.MultiReader(table, table6)
	}
	return socketOf(tables, from.Port, to.Port), true
}

// socketsOf returns what the descriptors of a process link to.
func socketsOf(pid string) map[string]bool {
	targets := map[string]bool{}
	descriptors, _ := filepath.Glob(filepath.Join("/proc", pid, "fd", "*")) // the pattern is valid
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor) // empty once it is closed
		targets[target] = true
	}
	return targets
}

// socketOf finds the open socket from one port to another in a table.
// It reads no further than it must, since the kernel takes milliseconds over each read.
func socketOf(table io.Reader, from, to int) string {
	const local, remote, inode = 1, 2, 9
	fromPort := fmt.Sprintf(":%04X", from)
	toPort := fmt.Sprintf(":%04X", to)
	lines := bufio.NewScanner(table)
	for lines.Scan() {
		columns := strings.Fields(lines.Text())
		isOpen := len(columns) > inode && columns[inode] != "0"
		if isOpen && strings.HasSuffix(columns[local], fromPort) && strings.HasSuffix(columns[remote], toPort) {
			return "socket:[" + columns[inode] + "]"
		}
	}
	return ""
}

// descendantsOf lists them by generation, the children first.
func descendantsOf(pid string) []string {
	children := childrenByParent()
	family := children[pid]
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i]]...)
	}
	return family
}

func childrenByParent() map[string][]string {
	children := map[string][]string{}
	processes, _ := os.ReadDir("/proc") // one of its files was just read
	for _, process := range processes {
		if _, err := strconv.Atoi(process.Name()); err != nil {
			continue
		}
		parent := parentOf(process.Name())
		children[parent] = append(children[parent], process.Name())
	}
	return children
}

// parentOf is empty for a process that has ended.
func parentOf(pid string) string {
	// After the name in brackets come the state and the parent.
	stat, _ := os.ReadFile(filepath.Join("/proc", pid, "stat")) // empty once it has ended
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) < 2 {
		return ""
	}
	return fields[1]
}

func isDescendant(pid string) bool {
	for pid != "" {
		pid = parentOf(pid)
		if pid == strconv.Itoa(os.Getpid()) {
			return true
		}
	}
	return false
}

// IsBypassedBy reports whether a process, or one that it has started, has a connection of TCP open to anything but
// the proxy. Those from or to some other ports are drift's too.
// Only Linux's /proc tells, and only while the client keeps the connection alive.
func (p *Proxy) IsBypassedBy(pid int, otherPorts ...int) bool {
	const local, remote, state, inode, established = 1, 2, 3, 9, "01"
	table, _ := os.ReadFile("/proc/net/tcp")   // missing elsewhere
	table6, _ := os.ReadFile("/proc/net/tcp6") // missing without IPv6
	own := socketsOf(strconv.Itoa(pid))
	for _, descendant := range descendantsOf(strconv.Itoa(pid)) {
		maps.Copy(own, socketsOf(descendant))
	}
	for line := range strings.Lines(string(table) + string(table6)) {
		columns := strings.Fields(line)
		if len(columns) <= inode || columns[state] != established || !own["socket:["+columns[inode]+"]"] {
			continue
		}
		isAtEitherEnd := func(port int) bool {
			end := fmt.Sprintf(":%04X", port)
			return strings.HasSuffix(columns[remote], end) || strings.HasSuffix(columns[local], end)
		}
		if !slices.ContainsFunc(slices.Concat(p.ports, otherPorts), isAtEitherEnd) {
			return true
		}
	}
	return false
}
