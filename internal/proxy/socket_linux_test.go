package proxy

import (
	"fmt"
	"net"
	"testing"
)

func TestTheKernelNamesTheSocketThatItsTableDoes(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	client := conn.LocalAddr().(*net.TCPAddr)
	server := listener.Addr().(*net.TCPAddr)

	inode := lookUpSocket(client, server)
	if inode == 0 {
		t.Skip("this kernel has no socket diagnostics")
	}
	if listed, _ := listedSocket(client, server); fmt.Sprintf("socket:[%d]", inode) != listed {
		t.Errorf("the kernel gives inode %d, and its table %s", inode, listed)
	}
	if inode := lookUpSocket(server, &net.TCPAddr{IP: server.IP, Port: 1}); inode != 0 {
		t.Errorf("a listener is taken for a connection, with inode %d", inode)
	}
}
