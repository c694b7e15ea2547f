package pulumi

import (
	"cmp"
	"context"
	"reflect"
	"time"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/drift/drift/internal/provider"
)

// watch passes on a request about a resource or a function, and puts it in the transcript.
func (c *engineConnection) watch(ctx context.Context, m method, encoded []byte) ([][]byte, error) {
	request := m.newRequest()
	if err := proto.Unmarshal(encoded, request); err != nil {
		return nil, err
	}
	call := callOf(request)
	switch {
	case call == nil:
		return c.pass(ctx, m.name, encoded)
	case call.Operation.Writes() && !c.relay.IsTransparent:
		return nil, status.Error(codes.PermissionDenied, "drift only previews, and passes on no create, update or delete")
	case call.Operation == provider.Read && c.relay.Complete != nil:
		c.relay.Complete(call)
	}
	c.release.Learn(call)
	made := &provider.Made{Call: call, Began: time.Now()}
	response := m.newResponse()
	err := c.transcript.Configured.Err
	if err == nil {
		err = c.do(func(d *driver) error { return d.relay(ctx, made, encoded, response) })
	}
	if made.Outcome.Status == 0 {
		made.Outcome = provider.OutcomeOf(err)
	}
	if c.relay.Complete != nil {
		c.plan(ctx, made)
	}
	c.add(made)
	if read, isRead := request.(*rpc.ReadRequest); isRead && err != nil && !c.relay.IsTransparent {
		return encode(&rpc.ReadResponse{Id: read.GetId(), Properties: read.GetProperties(), Inputs: read.GetInputs()})
	}
	if err != nil {
		return nil, forEngine(err)
	}
	return encode(response)
}

func (c *engineConnection) add(made *provider.Made) {
	made.Ended = time.Now()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.transcript.Calls = append(c.transcript.Calls, made)
}

// relay sends the engine's own request, and gives the call its outcome. The response has none of drift's stand-ins.
func (d *driver) relay(ctx context.Context, made *provider.Made, request []byte, response proto.Message) error {
	call := made.Call
	answers, err := d.process.forward(ctx, methodFor(call).name, request)
	err = decode(answers, d.process.explain(err, codeOf(call)), response)
	made.Outcome = d.outcomeOf(call, response, err)
	for _, answered := range structsIn(response) {
		answered.Fields = d.restored(answered).GetFields()
		call.Stored.Secrets = append(call.Stored.Secrets, secretsIn(d.plain(answered), answered.AsMap())...)
	}
	if result, hasResult := made.Outcome.Instance.(instance); hasResult && call.Operation == provider.Create {
		secrets := call.Stored.Secrets
		call.Stored = result.stored()
		call.Stored.Secrets = secrets
	}
	return err
}

// structsIn returns the inputs and outputs in a response.
func structsIn(response proto.Message) (structs []*structpb.Struct) {
	response.ProtoReflect().Range(func(_ protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		if message, isMessage := value.Interface().(protoreflect.Message); isMessage {
			if values, isStruct := message.Interface().(*structpb.Struct); isStruct {
				structs = append(structs, values)
			}
		}
		return true
	})
	return structs
}

// plan follows a read with the preview that would come after the refresh, which the CLI does not make.
func (c *engineConnection) plan(ctx context.Context, made *provider.Made) {
	read := made.Outcome
	if !made.Call.IsPlanned() || !read.Succeeded() {
		return
	}
	planned := c.planFrom(ctx, made.Call, read.Instance)
	if !planned.Succeeded() {
		made.Outcome = planned
		return
	}
	made.Outcome.Plan = planned.Plan
	made.Outcome.Edits = *planned.Plan
	made.Outcome.Diagnostics = planned.Diagnostics
	if !planned.Plan.IsEmpty() && hasMoved(made.Call, read) {
		// If the stored state cannot be planned, nothing is known to have been there before.
		made.Outcome.Edits = *cmp.Or(c.planFrom(ctx, made.Call, nil).Plan, &provider.Plan{})
	}
}

// hasMoved reports whether a read has changed an output or an input, which an output may hide in a state.
func hasMoved(call *provider.Call, read provider.Outcome) bool {
	return read.ChangesState() || !reflect.DeepEqual(storedIn(call).inputs, read.Instance.(instance).inputs)
}

func (c *engineConnection) planFrom(
	ctx context.Context, call *provider.Call, from provider.Instance,
) (planned provider.Outcome) {
	err := c.do(func(d *driver) error {
		planned = d.Plan(ctx, call, from)
		return planned.Err
	})
	if err != nil {
		return provider.OutcomeOf(err)
	}
	return planned
}
