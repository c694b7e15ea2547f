package program

import (
	"context"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"net/http"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/ssaform"
)

// Ability is something that a function does, itself or through what it calls.
type Ability uint8

// The abilities that steer the analysis.
const (
	Fetches Ability = 1 << iota
	Decodes
	ExpectsNoContent
	GetsRawValue
)

var abilityOf = map[model.Effect]Ability{
	model.Fetches: Fetches, model.Operates: Fetches | Decodes, model.Decodes: Decodes, model.DecodesAsConfigured: Decodes, model.GetsRawValue: GetsRawValue,
}

// graph is the call graph by types alone, as far as the provider can reach.
type graph struct {
	abilities map[*ssa.Function]Ability
	callers   map[*ssa.Function][]*ssa.Function
	// stored lists the functions that the provider ever puts in a field or variable.
	stored map[types.Object][]*ssa.Function
	// tabled lists those that it puts in a map or list.
	tabled []*ssa.Function
	// loads lists where each field or variable is read.
	loads map[types.Object][]*ssa.UnOp
	// receivers lists the types of the analysed packages by the methods that they have.
	receivers   map[string][]types.Type
	implemented map[*types.Func][]*ssa.Function
	models      map[*types.Func]model.Model
}

// Can reports whether fn has any of the abilities.
func (p *Program) Can(fn *ssa.Function, abilities Ability) bool {
	return p.abilities[fn]&abilities != 0
}

// Callers returns the analysed functions that call, make or pass on fn.
func (p *Program) Callers(fn *ssa.Function) []*ssa.Function { return p.callers[fn] }

// Loads returns the instructions that read a field or a package's variable.
func (p *Program) Loads(slot types.Object) []*ssa.UnOp { return p.loads[slot] }

// connect explores what the provider can reach, and passes abilities up to callers.
func (p *Program) connect(ctx context.Context, units []*unit) {
	p.graph = graph{
		abilities: map[*ssa.Function]Ability{}, callers: map[*ssa.Function][]*ssa.Function{},
		stored: map[types.Object][]*ssa.Function{}, loads: map[types.Object][]*ssa.UnOp{},
		receivers: map[string][]types.Type{}, implemented: map[*types.Func][]*ssa.Function{}, models: map[*types.Func]model.Model{},
	}
	for _, u := range units {
		if u.syntax != nil && ctx.Err() == nil {
			p.index(p.Package(u.types))
		}
	}
	queue := slices.Clone(p.Functions)
	seen := map[*ssa.Function]bool{}
	var able []*ssa.Function
	for ; len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		if fn := queue[0]; !seen[fn] && p.Body(fn) {
			seen[fn] = true
			queue = append(queue, p.explore(fn)...)
			able = append(able, fn)
		}
	}
	for ; len(able) > 0; able = able[1:] {
		for _, caller := range p.callers[able[0]] {
			if gained := p.abilities[able[0]] &^ p.abilities[caller]; gained != 0 {
				p.abilities[caller] |= gained
				able = append(able, caller)
			}
		}
	}
}

func (p *Program) index(pkg *ssa.Package) {
	own := p.Role(pkg.Pkg) == Provider
	for _, name := range slices.Sorted(maps.Keys(pkg.Members)) {
		if fn := pkg.Func(name); fn != nil && own {
			p.addOwn(fn)
		}
		named, isNamed := pkg.Members[name].Type().(*types.Named)
		if pkg.Type(name) == nil || !isNamed || named.TypeParams() != nil {
			continue
		}
		for method := range p.MethodSets.MethodSet(types.NewPointer(named)).Methods() {
			// One that an embedded interface lends only calls that interface again.
			if fn := method.Obj().(*types.Func); !types.IsInterface(fn.Signature().Recv().Type()) {
				p.receivers[fn.Name()] = append(p.receivers[fn.Name()], types.NewPointer(named))
			}
		}
		for i := 0; i < named.NumMethods() && own; i++ {
			p.addOwn(p.FuncValue(named.Method(i)))
		}
	}
}

func (p *Program) addOwn(fn *ssa.Function) {
	if !p.Body(fn) || fn.TypeParams() != nil {
		return
	}
	p.Functions = append(p.Functions, fn)
	for instruction := range ssaform.Instructions(fn) {
		switch i := instruction.(type) {
		case *ssa.Store:
			if held, slot := ssaform.FunctionIn(i.Val), ssaform.Slot(i.Addr); held != nil && slot != nil {
				p.stored[slot] = append(p.stored[slot], held)
			} else if _, inList := i.Addr.(*ssa.IndexAddr); held != nil && inList {
				p.tabled = append(p.tabled, held)
			}
		case *ssa.MapUpdate:
			if held := ssaform.FunctionIn(i.Value); held != nil {
				p.tabled = append(p.tabled, held)
			}
		}
	}
	for _, closure := range fn.AnonFuncs {
		p.addOwn(closure)
	}
}

// Targets returns what a call may run, going by types alone.
func (p *Program) Targets(call *ssa.CallCommon) []*ssa.Function {
	if fn := call.StaticCallee(); fn != nil {
		return []*ssa.Function{fn}
	}
	if !call.IsInvoke() {
		return p.heldBy(call.Value)
	}
	if p.Role(call.Method.Pkg()) == Plumbing {
		return nil
	}
	targets, known := p.implemented[call.Method]
	if contract, ok := call.Value.Type().Underlying().(*types.Interface); !known && ok {
		for _, candidate := range p.receivers[call.Method.Name()] {
			if types.Implements(candidate, contract) {
				targets = append(targets, p.Method(candidate, call.Method))
			}
		}
		p.implemented[call.Method] = targets
	}
	return targets
}

// heldBy returns the functions that a field, variable or table may give.
func (p *Program) heldBy(v ssa.Value) []*ssa.Function {
	switch from := v.(type) {
	case *ssa.UnOp:
		if _, inList := from.X.(*ssa.IndexAddr); !inList {
			return p.stored[ssaform.Slot(from.X)]
		}
	case *ssa.Lookup, *ssa.Extract:
	default:
		return nil
	}
	return slices.DeleteFunc(slices.Clone(p.tabled), func(fn *ssa.Function) bool { return !types.Identical(fn.Signature, v.Type().Underlying()) })
}

// explore notes fn's own abilities, and returns what it calls or makes.
func (p *Program) explore(fn *ssa.Function) []*ssa.Function {
	reached := slices.Clone(fn.AnonFuncs)
	var operands []*ssa.Value
	for instruction := range ssaform.Instructions(fn) {
		switch i := instruction.(type) {
		case ssa.CallInstruction:
			effect := p.Model(i.Common()).Effect
			p.abilities[fn] |= abilityOf[effect]
			if effect == model.Unmodelled {
				reached = append(reached, p.Targets(i.Common())...)
			}
			for _, argument := range i.Common().Args {
				if passed := ssaform.FunctionIn(argument); passed != nil {
					reached = append(reached, passed)
				}
			}
		case *ssa.UnOp:
			if slot := ssaform.Slot(i.X); slot != nil && i.Op == token.MUL {
				p.loads[slot] = append(p.loads[slot], i)
			}
		}
		operands = instruction.Operands(operands[:0])
		if slices.ContainsFunc(operands, meansNoContent) {
			p.abilities[fn] |= ExpectsNoContent
		}
	}
	for _, callee := range reached {
		p.callers[callee] = append(p.callers[callee], fn)
	}
	return reached
}

// Model returns what is known of a call without looking into it. A function
// of the provider is judged by its body, unless it sets state by reflection.
func (p *Program) Model(call *ssa.CallCommon) model.Model {
	var known model.Model
	fn := ssaform.CalledFunc(call)
	if fn != nil {
		var found bool
		known, found = p.models[fn]
		if !found {
			known = model.Of(fn)
			p.models[fn] = known
		}
	}
	switch callee := call.StaticCallee(); {
	case p.isTransport(call):
		return model.Model{Effect: model.Fetches}
	case p.Body(callee) && p.IsOwn(callee) && known.Effect != model.Sets:
		return model.Model{}
	}
	return known
}

// isTransport reports whether a call returns an HTTP response, and there is nothing to learn inside it:
// it takes a finished request and nothing to decode into, or it cannot be entered.
func (p *Program) isTransport(call *ssa.CallCommon) bool {
	signature := call.Signature()
	if signature.Results().Len() == 0 || !ssaform.IsNamed(signature.Results().At(0).Type(), "net/http", "Response") {
		return false
	}
	takesRequest, takesAny := false, false
	for parameter := range signature.Params().Variables() {
		takesRequest = takesRequest || ssaform.IsNamed(parameter.Type(), "net/http", "Request")
		takesAny = takesAny || ssaform.IsAny(parameter.Type())
	}
	return takesRequest && !takesAny || !slices.ContainsFunc(p.Targets(call), p.Body)
}

// Method returns t's method of that name, or nil.
func (p *Program) Method(t types.Type, method *types.Func) *ssa.Function {
	if selection := p.MethodSets.MethodSet(t).Lookup(method.Pkg(), method.Name()); selection != nil {
		return p.MethodValue(selection)
	}
	return nil
}

func meansNoContent(operand *ssa.Value) bool {
	switch v := (*operand).(type) {
	case *ssa.Global:
		return v.Name() == "EOF"
	case *ssa.Const:
		return v.Value != nil && v.Value.Kind() == constant.Int && constant.Compare(v.Value, token.EQL, constant.MakeInt64(http.StatusNoContent))
	case *ssa.FieldAddr:
		return ssaform.FieldOf(v).Name() == "ContentLength" && ssaform.IsNamed(v.X.Type(), "net/http", "Response")
	case *ssa.Call:
		builtin, ok := v.Call.Value.(*ssa.Builtin)
		return ok && builtin.Name() == "len" && v.Call.Args[0].Type().String() == "[]byte"
	}
	return false
}
