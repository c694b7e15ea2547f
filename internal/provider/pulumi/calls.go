package pulumi

import (
	"slices"
	"strings"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/drift/drift/internal/provider"
)

// method is one that is about a resource or a function.
type method struct {
	name                    string
	operation               provider.Operation
	newRequest, newResponse func() proto.Message
}

func newMessage[T any, M interface {
	*T
	proto.Message
}]() proto.Message {
	return M(new(T))
}

// methods has the read first, which is an import too.
var methods = []method{
	{rpc.ResourceProvider_Read_FullMethodName, provider.Read, newMessage[rpc.ReadRequest], newMessage[rpc.ReadResponse]},
	{
		rpc.ResourceProvider_Invoke_FullMethodName, provider.ReadData,
		newMessage[rpc.InvokeRequest], newMessage[rpc.InvokeResponse],
	},
	{
		rpc.ResourceProvider_Create_FullMethodName, provider.Create,
		newMessage[rpc.CreateRequest], newMessage[rpc.CreateResponse],
	},
	{
		rpc.ResourceProvider_Update_FullMethodName, provider.Update,
		newMessage[rpc.UpdateRequest], newMessage[rpc.UpdateResponse],
	},
	{
		rpc.ResourceProvider_Delete_FullMethodName, provider.Delete,
		newMessage[rpc.DeleteRequest], newMessage[emptypb.Empty],
	},
}

func methodFor(call *provider.Call) method {
	return methods[max(0, slices.IndexFunc(methods, func(m method) bool { return m.operation == call.Operation }))]
}

// requestFor returns what the engine would send for a call.
func requestFor(call *provider.Call) proto.Message {
	to := targetOf(call)
	old := storedIn(call)
	inputs := toStruct(old.inputs)
	outputs := toStruct(old.outputs)
	config := toStruct(withCode(call, parse(call.Config)))
	switch call.Operation {
	case provider.ReadData:
		return &rpc.InvokeRequest{Tok: call.Type, Args: config}
	case provider.Create:
		return &rpc.CreateRequest{Urn: to.urn, Name: to.name, Type: to.token, Properties: config}
	case provider.Update:
		return &rpc.UpdateRequest{
			Id: old.id, Urn: to.urn, Name: to.name, Type: to.token,
			Olds: outputs, OldInputs: inputs, News: config, IgnoreChanges: spellPaths(call.Ignored),
		}
	case provider.Delete:
		return &rpc.DeleteRequest{
			Id: old.id, Urn: to.urn, Name: to.name, Type: to.token, Properties: outputs, OldInputs: inputs,
		}
	case provider.Import:
		return &rpc.ReadRequest{Id: old.id, Urn: to.urn, Name: to.name, Type: to.token}
	default:
		return &rpc.ReadRequest{Id: old.id, Urn: to.urn, Name: to.name, Type: to.token, Properties: outputs, Inputs: inputs}
	}
}

// callOf is the reverse of requestFor. It returns nil for a create or update that is only previewed.
func callOf(request proto.Message) *provider.Call {
	if previewed, ok := request.(interface{ GetPreview() bool }); ok && previewed.GetPreview() && !isInvoke(request) {
		return nil
	}
	var call *provider.Call
	var secrets []string
	plain := func(marked *structpb.Struct) properties {
		revealed := revealAll(marked.AsMap())
		secrets = append(secrets, secretsIn(revealed, marked.AsMap())...)
		return revealed
	}
	var config properties
	switch r := request.(type) {
	case *rpc.InvokeRequest:
		call = &provider.Call{Operation: provider.ReadData, Type: r.GetTok(), Address: r.GetTok()}
		config = plain(r.GetArgs())
	case *rpc.CreateRequest:
		call = newCall(provider.Create, r.GetUrn(), instance{})
		config = plain(r.GetProperties())
	case *rpc.UpdateRequest:
		call = newCall(provider.Update, r.GetUrn(), instance{r.GetId(), plain(r.GetOldInputs()), plain(r.GetOlds())})
		call.Ignored = stepsOfAll(r.GetIgnoreChanges())
		config = plain(r.GetNews())
	case *rpc.DeleteRequest:
		call = newCall(provider.Delete, r.GetUrn(), instance{r.GetId(), plain(r.GetOldInputs()), plain(r.GetProperties())})
	case *rpc.ReadRequest:
		config = plain(r.GetInputs())
		call = newCall(provider.Read, r.GetUrn(), instance{r.GetId(), config, plain(r.GetProperties())})
		call.IsLeaving = r.GetInputs() == nil // it is looked up or imported, and has no inputs to compare
	}
	if code, isDynamic := config[codeKey].(string); isDynamic {
		call.Stored.Private = []byte(code)
	}
	if config != nil {
		call.Config = spell(withoutCode(config))
	}
	call.Stored.Secrets = secrets
	return call
}

func isInvoke(request proto.Message) bool {
	_, is := request.(*rpc.InvokeRequest)
	return is
}

// outcomeOf judges a plugin's answer as the engine does. err is the failure of the call, if it had one.
func (d *driver) outcomeOf(call *provider.Call, response proto.Message, err error) provider.Outcome {
	prior := storedIn(call)
	outcome := provider.OutcomeOf(err)
	if call.Operation != provider.Create && call.Operation != provider.ReadData {
		outcome.Prior = prior.state()
	}
	if partial := partialResult(err); partial != nil {
		response = &rpc.ReadResponse{Id: partial.GetId(), Properties: partial.GetProperties(), Inputs: partial.GetInputs()}
		if call.Operation == provider.Read { // a refresh only warns of a resource that is unhealthy
			outcome = provider.Outcome{Status: provider.Succeeded, Prior: outcome.Prior}
		}
	} else if err != nil || call.Operation == provider.Delete {
		return outcome
	}
	result := d.resultOf(call, prior, response)
	invoked, _ := response.(*rpc.InvokeResponse)
	switch {
	case len(invoked.GetFailures()) > 0:
		return provider.OutcomeOf(refusal(invoked.GetFailures()))
	case result.id == "" && call.Operation == provider.Create:
		outcome.Status = provider.Inconsistent
		outcome.Err = provider.InconsistentResult{Attributes: []string{"id"}}
	case result.id == "" && invoked == nil:
		outcome.Status = provider.Gone
	default:
		outcome.State = result.state()
		outcome.Instance = result
		d.plugin.described.learnType(call.TypeID(), result)
	}
	return outcome
}

// resultOf returns what the engine stores of an answer.
func (d *driver) resultOf(call *provider.Call, prior instance, response proto.Message) instance {
	result := instance{id: prior.id, inputs: prior.inputs}
	if call.Operation.Writes() {
		result.inputs = withCode(call, parse(call.Config))
	}
	switch r := response.(type) {
	case *rpc.InvokeResponse:
		result.outputs = d.plain(r.GetReturn())
	case *rpc.CreateResponse:
		result.id = r.GetId()
		result.outputs = d.plain(r.GetProperties())
	case *rpc.UpdateResponse:
		result.outputs = d.plain(r.GetProperties())
	case *rpc.ReadResponse:
		result.id = r.GetId()
		result.outputs = d.plain(r.GetProperties())
		if r.GetInputs() != nil {
			result.inputs = d.plain(r.GetInputs())
		}
	}
	return result
}

// refusal is the error of the inputs that a plugin will not take.
func refusal(failures []*rpc.CheckFailure) provider.Diagnostic {
	var reasons []string
	for _, failure := range failures {
		reasons = append(reasons, strings.TrimPrefix(failure.GetProperty()+": "+failure.GetReason(), ": "))
	}
	return provider.Diagnostic{Text: strings.Join(reasons, "; ")}
}
