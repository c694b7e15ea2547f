//go:build !linux

package proxy

import "net"

func lookUpSocket(_, _ *net.TCPAddr) (inode uint32) { return 0 }
