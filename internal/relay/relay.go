// Package relay stands between an engine and a provider, as package proxy stands between a provider and its API.
//
// Serve takes the engine's gRPC calls as bytes, and hands them to a Handler. Forward sends such bytes on to the
// provider. The package knows no protocol: a driver's handler decides which calls to look into, and keeps the copy.
//
// It assumes that each call has one request, as all do that an engine makes of a provider.
package relay

import (
	"context"
	"errors"
	"io"
	"math"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/stats"

	"github.com/drift/drift/internal/support/rescue"
)

// Handler answers the calls of one connection, side by side. A method is spelled /package.Service/Name.
// There is one answer, unless the method streams them.
type Handler func(ctx context.Context, method string, request []byte) (answers [][]byte, err error)

// CrashNotice is all that an engine is told of a crash, since a panic's text can hold values.
const CrashNotice = "the provider stopped"

// window is fixed, since gRPC would otherwise measure the link with a ping after each small message.
const window = 4 << 20

// DialOptions are those for a connection to a provider on this machine.
func DialOptions() []grpc.DialOption {
	return []grpc.DialOption{grpc.WithStaticStreamWindowSize(window), grpc.WithStaticConnWindowSize(window)}
}

// Serve asks connect for a handler for each connection, until stop is called. That waits for the handlers.
func Serve(listener net.Listener, connect func() Handler) (stop func()) {
	server := grpc.NewServer(
		grpc.UnknownServiceHandler(serveCall), grpc.ForceServerCodec(passBytes{}), grpc.StatsHandler(connections(connect)),
		grpc.MaxRecvMsgSize(math.MaxInt32), grpc.WaitForHandlers(true),
		grpc.StaticStreamWindowSize(window), grpc.StaticConnWindowSize(window),
	)
	go func() { _ = server.Serve(listener) }() // it ends with Stop
	return server.Stop
}

func serveCall(_ any, stream grpc.ServerStream) error {
	var request []byte
	if err := stream.RecvMsg(&request); err != nil {
		return err
	}
	ctx := stream.Context()
	method, _ := grpc.Method(ctx)
	var answers [][]byte
	err := rescue.Try(func() (err error) {
		answers, err = ctx.Value(handlerKey{}).(Handler)(ctx, method, request)
		return err
	})
	for _, answer := range answers {
		if err := stream.SendMsg(&answer); err != nil {
			return err
		}
	}
	return err
}

// Forward makes a call on a provider's connection. Its error has the provider's own status.
func Forward(ctx context.Context, conn *grpc.ClientConn, method string, request []byte) ([][]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, method,
		grpc.ForceCodec(passBytes{}), grpc.MaxCallRecvMsgSize(math.MaxInt32))
	if err != nil {
		return nil, err
	}
	_ = stream.SendMsg(&request) // RecvMsg says why that failed
	var answers [][]byte
	for {
		var answer []byte
		switch err := stream.RecvMsg(&answer); {
		case errors.Is(err, io.EOF):
			return answers, nil
		case err != nil:
			return answers, err
		}
		answers = append(answers, answer)
	}
}

// passBytes is a codec that decodes nothing.
type passBytes struct{}

func (passBytes) Name() string { return "proto" }

func (passBytes) Marshal(message any) ([]byte, error) { return *message.(*[]byte), nil }

func (passBytes) Unmarshal(data []byte, message any) error {
	*message.(*[]byte) = data
	return nil
}

// connections puts a handler in the context of each connection. gRPC has no other hook for that than statistics.
type connections func() Handler

type handlerKey struct{}

func (connect connections) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, handlerKey{}, connect())
}

func (connections) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }

func (connections) HandleConn(context.Context, stats.ConnStats) {}

func (connections) HandleRPC(context.Context, stats.RPCStats) {}
