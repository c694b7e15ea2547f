// A Pulumi plugin with one type, a ship. It trusts that each has a captain, and cannot change a ship's hull.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

// defaultFlag is set by the linker for a later release, in which it replaces every ship.
var defaultFlag string

type harbor struct {
	rpc.UnimplementedResourceProviderServer
	url, token string
}

type ship struct {
	ID, Hull, Cargo string
	Captain         *struct{ Name string }
}

func (h *harbor) call(method, path string, inputs *structpb.Struct) (*ship, error) {
	var body []byte
	if inputs != nil {
		body, _ = json.Marshal(map[string]any{"hull": inputs.AsMap()["hull"], "cargo": inputs.AsMap()["cargo"]})
	}
	request, _ := http.NewRequest(method, h.url+path, bytes.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+h.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusNoContent:
		return nil, nil
	case response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("the harbor answered %d", response.StatusCode)
	}
	var answer ship
	return &answer, json.NewDecoder(response.Body).Decode(&answer)
}

func flatten(s *ship) *structpb.Struct {
	outputs, _ := structpb.NewStruct(map[string]any{
		"hull":    s.Hull,
		"cargo":   s.Cargo,
		"captain": s.Captain.Name, // unguarded
	})
	return outputs
}

func (*harbor) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{Version: "1.0.0"}, nil
}

func (h *harbor) Configure(_ context.Context, r *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	h.url = cmp.Or(r.GetVariables()["harbor:config:url"], os.Getenv("HARBOR_URL"))
	h.token = r.GetVariables()["harbor:config:token"]
	return &rpc.ConfigureResponse{}, nil
}

func (*harbor) Check(_ context.Context, r *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	if defaultFlag != "" {
		r.News.Fields["flag"] = structpb.NewStringValue(defaultFlag)
	}
	return &rpc.CheckResponse{Inputs: r.GetNews()}, nil
}

func (*harbor) Diff(_ context.Context, r *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	response := &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_NONE}
	for _, name := range []string{"hull", "flag", "cargo"} {
		if r.GetOlds().AsMap()[name] == r.GetNews().AsMap()[name] {
			continue
		}
		response.Changes = rpc.DiffResponse_DIFF_SOME
		response.Diffs = append(response.Diffs, name)
		if name != "cargo" {
			response.Replaces = append(response.Replaces, name)
		}
	}
	return response, nil
}

func (h *harbor) Create(_ context.Context, r *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	if r.GetPreview() {
		return &rpc.CreateResponse{}, nil
	}
	created, err := h.call(http.MethodPost, "/ships", r.GetProperties())
	if err != nil {
		return nil, err
	}
	return &rpc.CreateResponse{Id: created.ID, Properties: flatten(created)}, nil
}

func (h *harbor) Read(_ context.Context, r *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	found, err := h.call(http.MethodGet, "/ships/"+r.GetId(), nil)
	if err != nil || found == nil {
		return &rpc.ReadResponse{}, err
	}
	return &rpc.ReadResponse{Id: r.GetId(), Properties: flatten(found), Inputs: r.GetInputs()}, nil
}

func (h *harbor) Update(_ context.Context, r *rpc.UpdateRequest) (*rpc.UpdateResponse, error) {
	updated, err := h.call(http.MethodPut, "/ships/"+r.GetId(), r.GetNews())
	if err != nil {
		return nil, err
	}
	return &rpc.UpdateResponse{Properties: flatten(updated)}, nil
}

func (h *harbor) Delete(_ context.Context, r *rpc.DeleteRequest) (*emptypb.Empty, error) {
	_, err := h.call(http.MethodDelete, "/ships/"+r.GetId(), nil)
	return &emptypb.Empty{}, err
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	server := grpc.NewServer()
	rpc.RegisterResourceProviderServer(server, &harbor{})
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	panic(server.Serve(listener))
}
