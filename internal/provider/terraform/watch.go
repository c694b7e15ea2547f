package terraform

import (
	"cmp"
	"context"
	"time"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/relay"
)

// The CLI makes several requests about one resource: it upgrades the stored state, reads from the result, and plans
// from what was read. None names the resource. They are joined into one call by the state that each hands to the next.

// awaited is a request that the CLI may make next: a method, and the state that it would be sent.
type awaited struct{ method, typeName, state string }

// watched has the methods that a connection looks into, each with what it notes.
var watched = map[string]func(*passing, context.Context){
	"UpgradeResourceState": (*passing).upgrade,
	"ImportResourceState":  (*passing).importByID,
	"ReadResource":         (*passing).read,
	"ReadDataSource":       (*passing).readData,
	"PlanResourceChange":   (*passing).plan,
	"ApplyResourceChange":  (*passing).apply,
}

// passing is one watched request on its way through the relay.
type passing struct {
	*engineConnection
	resourceType
	method            string
	request, response message
	// err is the provider's first error, or its crash.
	err   error
	began time.Time
}

func (c *engineConnection) watch(ctx context.Context, method string, encoded []byte) ([][]byte, error) {
	p := &passing{engineConnection: c, method: method, request: c.relay.protocol.newMessage(method + ".Request")}
	p.clearResponse()
	if err := p.request.fill([][]byte{encoded}, nil); err != nil {
		return nil, err
	}
	call := &provider.Call{Type: p.request.text("type_name")}
	if method == "ReadDataSource" {
		call.Operation = provider.ReadData
	}
	var err error
	p.resourceType, err = c.relay.plugin.schema.resourceType(call)
	if err != nil {
		return c.pass(ctx, method, encoded) // a type that only the tests have
	}
	p.began = time.Now()
	p.err = p.forward(ctx, encoded)
	if p.err != nil && p.response.firstError() == nil {
		p.response.addDiagnostic("ERROR", relay.CrashNotice)
	}
	watched[method](p, ctx)
	answer, err := proto.Marshal(p.response.Interface())
	return [][]byte{answer}, err
}

func (p *passing) clearResponse() { p.response = p.relay.protocol.newMessage(p.method + ".Response") }

func (p *passing) forward(ctx context.Context, encoded []byte) error {
	if !p.transcript.Configured.Succeeded() && p.method != "UpgradeResourceState" {
		return p.transcript.Configured.Err
	}
	err := p.backend.Do(func(d *driver) error {
		p.restore = d.restore
		return p.response.fill(d.client.forward(ctx, p.method, encoded))
	})
	return cmp.Or(err, p.response.firstError())
}

// add puts a call in the transcript.
func (p *passing) add(call *provider.Call) *provider.Made {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	call.Type = p.typeName
	made := &provider.Made{Call: call, Began: p.began, Ended: time.Now()}
	p.transcript.Calls = append(p.transcript.Calls, made)
	return made
}

func (p *passing) keyOf(method string, state cty.Value) awaited {
	return awaited{method: method, typeName: p.typeName, state: string(p.object(state).JSON())}
}

// expect notes that a call goes on if the CLI sends a state to a method.
func (p *passing) expect(method string, state cty.Value, made *provider.Made) {
	key := p.keyOf(method, state)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.awaiting[key] = append(p.awaiting[key], made)
}

// resumed returns the call that this request goes on with, or nil.
func (p *passing) resumed(state cty.Value) *provider.Made {
	key := p.keyOf(p.method, state)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	queue := p.awaiting[key]
	if len(queue) == 0 {
		return nil
	}
	p.awaiting[key] = queue[1:]
	return queue[0]
}

// identify gives a call its address, or has the CLI print it.
func (p *passing) identify(call *provider.Call) {
	if p.relay.Identify == nil {
		return
	}
	if label := p.relay.Identify(call); label != "" {
		p.response.addDiagnostic("WARNING", label)
	}
}

// outcome returns that of the request. err is that of reading the answer.
func (p *passing) outcome(answered instance, err error) provider.Outcome {
	outcome := p.outcomeWith(answered, cmp.Or(p.err, err))
	outcome.Diagnostics = p.response.diagnostics()
	return outcome
}

// passOn gives the CLI a state as drift has read it, without the stand-ins of this process.
func (p *passing) passOn(field protoreflect.Name, state cty.Value) {
	if spelled := p.response.spelling(field); p.restore(spelled) != spelled {
		p.response.setValue(field, state, p.of)
	}
}

// store gives a call a state under the present schema.
func (p *passing) store(call *provider.Call, state cty.Value) {
	call.Stored.State, _ = ctyjson.Marshal(cty.UnknownAsNull(state), p.of) // a known value of that type always marshals
	call.Stored.Version = int64(p.relay.plugin.schema.of(call.TypeID()).Version)
}

// noteUpgraded takes the instance that the CLI has made of a call's stored state, with its private data and identity.
func (p *passing) noteUpgraded(call *provider.Call, current instance) {
	plugin := p.relay.plugin
	if !p.relay.IsTransparent { // a command's calls may be changed before they are replayed
		plugin.upgraded.Store(call, current)
	}
	call.Stored.Private = current.private
	declared := plugin.schema.ResourceIdentitySchemas[call.Type]
	if declared == nil || current.identity == nil {
		return
	}
	identity, err := current.identity.value("identity_data", identityType(declared))
	if err == nil && !identity.IsNull() {
		call.Stored.Identity, _ = ctyjson.Marshal(cty.UnknownAsNull(identity), identityType(declared)) // as in store
		call.Stored.IdentityVersion = int64(declared.Version)
	}
}

func (p *passing) upgrade(context.Context) {
	raw := p.request.child("raw_state")
	stored := provider.Stored{Version: p.request.get("version").Int(), State: raw.bytes("json")}
	stored.Flat = raw.texts("flatmap")
	made := p.add(&provider.Call{Operation: provider.Read, Stored: stored, IsLeaving: true})
	upgraded, err := p.stateIn(p.response, "upgraded_state")
	if p.err != nil || err != nil {
		made.Outcome = p.outcome(instance{}, err)
		p.identify(made.Call)
		return
	}
	p.expect("ReadResource", upgraded, made)
}

func (p *passing) importByID(context.Context) {
	// One that fails, or goes by an identity, is no call that could be made again.
	imported, err := p.importedIn(p.response)
	if id := p.request.text("id"); p.err == nil && err == nil && id != "" {
		p.expect("ReadResource", imported.state, p.add(&provider.Call{Operation: provider.Import, ImportID: id}))
	}
}

func (p *passing) read(context.Context) {
	current, err := p.instanceIn(p.request, "current_state", "current_identity")
	if err != nil {
		return
	}
	made := p.resumed(current.state)
	if made == nil { // it has been moved from another type
		made = p.add(&provider.Call{Operation: provider.Read, IsLeaving: true})
		p.store(made.Call, current.state)
	}
	if made.Call.Operation == provider.Read {
		made.Began = p.began
		p.noteUpgraded(made.Call, current)
	}
	made.Ended = time.Now()
	refreshed, err := p.instanceIn(p.response, "new_state", "new_identity")
	made.Outcome = p.outcome(refreshed, err)
	made.Outcome.Prior = p.object(current.state)
	if made.Outcome.Err != nil && p.relay.IsTransparent {
		return
	}
	if made.Outcome.Err != nil {
		refreshed = current
		p.clearResponse()
		p.response.setValue("new_state", current.state, p.of)
		p.response.setBytes("private", current.private)
		p.response.setChild("new_identity", current.identity)
	}
	p.passOn("new_state", refreshed.state)
	p.identify(made.Call)
	if made.Call.Operation == provider.Read && !refreshed.state.IsNull() {
		p.expect("PlanResourceChange", refreshed.state, made)
	}
}

func (p *passing) readData(context.Context) {
	config, err := p.request.value("config", p.of)
	if err != nil {
		return
	}
	made := p.add(&provider.Call{Operation: provider.ReadData, Config: p.object(config).JSON()})
	state, err := p.stateIn(p.response, "state")
	made.Outcome = p.outcome(instance{state: state}, err)
	if made.Outcome.Succeeded() {
		p.passOn("state", state)
	}
	p.identify(made.Call)
}

func (p *passing) plan(ctx context.Context) {
	prior, priorErr := p.stateIn(p.request, "prior_state")
	config, configErr := p.request.value("config", p.of)
	if priorErr != nil || configErr != nil {
		return
	}
	// The plan of a new resource, of the new half of a replacement, or of a removal goes on with no read.
	var made *provider.Made
	if !prior.IsNull() && !config.IsNull() {
		made = p.resumed(prior)
	}
	if made != nil {
		p.notePlan(ctx, made, prior, config)
	}
	hasFailed := !p.transcript.Configured.Succeeded() || made != nil && !made.Outcome.Succeeded()
	if planned, err := p.stateIn(p.response, "planned_state"); err == nil {
		p.passOn("planned_state", planned)
	}
	if !hasFailed || p.relay.IsTransparent {
		return
	}
	planned := prior
	if prior.IsNull() || config.IsNull() {
		planned = config
	}
	p.clearResponse()
	p.response.setValue("planned_state", planned, p.of)
	p.response.Set(p.response.field("legacy_type_system"), protoreflect.ValueOfBool(true)) // excuses any plan
}

// notePlan gives a call its configuration, and its outcome the plan.
func (p *passing) notePlan(ctx context.Context, made *provider.Made, prior, config cty.Value) {
	configured := p.object(config)
	known := withPriorForUnknown(p.object(prior), configured).(provider.Object)
	made.Call.Config = known.JSON()
	made.Call.IsLeaving = false
	if !made.Outcome.Succeeded() {
		return
	}
	plan, err := p.planIn(p.response, prior, nil)
	if p.err != nil || err != nil {
		made.Outcome = p.outcome(instance{}, err)
		return
	}
	plan.Awaited = provider.Differences(known, configured)
	made.Outcome.Plan = &plan
	made.Outcome.Edits = plan
	if plan.IsEmpty() || !made.Outcome.ChangesState() || p.relay.IsTransparent {
		return
	}
	made.Outcome.Edits = provider.Plan{}
	_ = p.backend.Do(func(d *driver) error { // if the stored state cannot be planned, no edit is known
		unrefreshed := d.Plan(ctx, made.Call, nil)
		if unrefreshed.Succeeded() {
			made.Outcome.Edits = *unrefreshed.Plan
		}
		return unrefreshed.Err
	})
}

func (p *passing) apply(context.Context) {
	prior, priorErr := p.stateIn(p.request, "prior_state")
	planned, plannedErr := p.stateIn(p.request, "planned_state")
	config, configErr := p.request.value("config", p.of)
	if cmp.Or(priorErr, plannedErr, configErr) != nil {
		return
	}
	made := p.add(&provider.Call{Operation: provider.Update})
	made.Outcome = p.applied(p.response, planned, p.err)
	made.Outcome.Prior = p.object(prior)
	result, err := p.stateIn(p.response, "new_state")
	if err == nil {
		p.passOn("new_state", result)
	}

	call := made.Call
	if planned.IsNull() {
		call.Operation = provider.Delete
	} else {
		call.Config = p.object(config).JSON()
	}
	switch {
	case !prior.IsNull():
		current := instance{state: prior, private: p.request.bytes("planned_private")}
		if p.request.has("planned_identity") {
			current.identity = new(p.request.child("planned_identity"))
		}
		p.store(call, prior)
		p.noteUpgraded(call, current)
	case made.Outcome.State != nil:
		p.store(call, result)
		fallthrough
	default:
		call.Operation = provider.Create
	}
}
