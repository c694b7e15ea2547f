package proxy

import (
	"net"
	"sync"
)

// tunnel is a connection that was opened with CONNECT.
type tunnel struct {
	net.Conn
	target string
}

// tunnels is a listener of such connections.
type tunnels struct {
	address net.Addr
	opened  chan net.Conn
	closed  chan struct{}
	closing sync.Once
}

func newTunnels(address net.Addr) *tunnels {
	return &tunnels{address: address, opened: make(chan net.Conn), closed: make(chan struct{})}
}

func (t *tunnels) add(conn net.Conn) {
	select {
	case t.opened <- conn:
	case <-t.closed:
		_ = conn.Close() // nothing has been sent
	}
}

func (t *tunnels) Accept() (net.Conn, error) {
	select {
	case conn := <-t.opened:
		return conn, nil
	case <-t.closed:
		return nil, net.ErrClosed
	}
}

func (t *tunnels) Close() error {
	t.closing.Do(func() { close(t.closed) })
	return nil
}

func (t *tunnels) Addr() net.Addr { return t.address }

// descendantsOnly turns away the processes that drift did not start. A base URL
// has no place for a password that every SDK would send.
type descendantsOnly struct {
	net.Listener
	// lastPeer is the process that connected last. It is asked first, which saves a search of all processes.
	lastPeer string
}

// ForDescendants returns a listener on loopback that only the processes which drift has started can connect to.
func ForDescendants(listener net.Listener) net.Listener { return &descendantsOnly{Listener: listener} }

func (l *descendantsOnly) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil || !l.isStranger(conn) {
			return conn, err
		}
		_ = conn.Close() // nothing has been sent
	}
}
