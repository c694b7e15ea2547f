package proxy

import (
	"encoding/binary"
	"net"

	"golang.org/x/sys/unix"
)

// socketID is the kernel's inet_diag_sockid. Ports and addresses are in network order.
type socketID struct {
	FromPort, ToPort [2]byte
	From, To         [16]byte
	Interface        uint32
	Cookie           [2]uint32
}

// socketRequest is inet_diag_req_v2, behind its header.
type socketRequest struct {
	Header           unix.NlMsghdr
	Family, Protocol uint8
	_                [2]byte
	States           uint32
	ID               socketID
}

// socketReply is inet_diag_msg, behind its header.
type socketReply struct {
	Header unix.NlMsghdr
	_      [4]byte
	ID     socketID
	_      [4]uint32
	Inode  uint32
}

// lookUpSocket asks the kernel for the inode of one IPv4 connection's end, and gives 0 if it does not say.
// That takes microseconds, whereas /proc/net/tcp goes through all of the machine's sockets.
func lookUpSocket(from, to *net.TCPAddr) (inode uint32) {
	kernel, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return 0
	}
	defer func() { _ = unix.Close(kernel) }() // nothing is buffered

	request := socketRequest{Family: unix.AF_INET, Protocol: unix.IPPROTO_TCP, ID: idOf(from, to)}
	request.Header = unix.NlMsghdr{
		Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST,
	}
	encoded, _ := binary.Append(nil, binary.NativeEndian, request) // its size is fixed
	if _, err := unix.Write(kernel, encoded); err != nil {
		return 0
	}
	received := make([]byte, 1024)
	size, _, err := unix.Recvfrom(kernel, received, unix.MSG_DONTWAIT) // the kernel answers within the write
	if err != nil {
		return 0
	}
	var reply socketReply
	_, err = binary.Decode(received[:size], binary.NativeEndian, &reply)
	// Without a connection, the kernel gives an error, or whatever listens on that port.
	if err != nil || reply.Header.Type != unix.SOCK_DIAG_BY_FAMILY || reply.ID.ToPort != request.ID.ToPort {
		return 0
	}
	return reply.Inode
}

func idOf(from, to *net.TCPAddr) (id socketID) {
	const noCookie = ^uint32(0)
	binary.BigEndian.PutUint16(id.FromPort[:], uint16(from.Port))
	binary.BigEndian.PutUint16(id.ToPort[:], uint16(to.Port))
	copy(id.From[:], from.IP.To4())
	copy(id.To[:], to.IP.To4())
	id.Cookie = [2]uint32{noCookie, noCookie}
	return id
}
