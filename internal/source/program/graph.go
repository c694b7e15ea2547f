package program

import (
	"context"
	"go/token"
	"go/types"
	"maps"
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
	// ExpectsNoContent is looking out for an empty body.
	ExpectsNoContent
	// GetsRawValue is taking the raw configuration, plan or state.
	GetsRawValue
)

var abilityOf = map[model.Effect]Ability{
	model.Fetches:             Fetches,
	model.Operates:            Fetches | Decodes,
	model.Decodes:             Decodes,
	model.DecodesAsConfigured: Decodes,
	model.GetsRawValue:        GetsRawValue,
}

// graph is the call graph by types alone, as far as the provider can reach.
type graph struct {
	abilities map[*ssa.Function]Ability
	callers   map[*ssa.Function][]*ssa.Function
	// stored lists the functions that the provider ever puts in a field or variable.
	stored map[types.Object][]*ssa.Function
	// tabled lists those that it puts in a map or list.
	tabled []*ssa.Function
	// named holds the functions that some code calls or takes as a value, also through a wrapper.
	named map[types.Object]bool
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
		abilities:   map[*ssa.Function]Ability{},
		callers:     map[*ssa.Function][]*ssa.Function{},
		stored:      map[types.Object][]*ssa.Function{},
		named:       map[types.Object]bool{},
		loads:       map[types.Object][]*ssa.UnOp{},
		receivers:   map[string][]types.Type{},
		implemented: map[*types.Func][]*ssa.Function{},
		models:      map[*types.Func]model.Model{},
	}
	for _, u := range units {
		if u.syntax != nil && ctx.Err() == nil {
			p.index(p.Package(u.types))
		}
	}
	seen := map[*ssa.Function]bool{}
	var reached []*ssa.Function
	for queue := slices.Clone(p.Functions); len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		if fn := queue[0]; !seen[fn] && p.Body(fn) {
			seen[fn] = true
			queue = append(queue, p.explore(fn)...)
			reached = append(reached, fn)
		}
	}
	p.passAbilitiesUp(reached)
}

func (g *graph) passAbilitiesUp(queue []*ssa.Function) {
	for ; len(queue) > 0; queue = queue[1:] {
		for _, caller := range g.callers[queue[0]] {
			if gained := g.abilities[queue[0]] &^ g.abilities[caller]; gained != 0 {
				g.abilities[caller] |= gained
				queue = append(queue, caller)
			}
		}
	}
}

// index notes the types of a package by their methods, and its functions if it is the provider's.
func (p *Program) index(pkg *ssa.Package) {
	isOwn := p.Role(pkg.Pkg) == Provider
	for _, name := range slices.Sorted(maps.Keys(pkg.Members)) {
		if fn := pkg.Func(name); fn != nil && isOwn {
			p.addOwn(fn)
		}
		named, isNamed := pkg.Members[name].Type().(*types.Named)
		if pkg.Type(name) == nil || !isNamed || named.TypeParams() != nil {
			continue
		}
		p.addReceiver(types.NewPointer(named))
		if isOwn {
			for method := range named.Methods() {
				p.addOwn(p.FuncValue(method))
			}
		}
	}
}

func (p *Program) addReceiver(t types.Type) {
	for method := range p.MethodSets.MethodSet(t).Methods() {
		// One that an embedded interface lends only calls that interface again.
		if fn := method.Obj().(*types.Func); !types.IsInterface(fn.Signature().Recv().Type()) {
			p.receivers[fn.Name()] = append(p.receivers[fn.Name()], t)
		}
	}
}

// addOwn adds a function of the provider with its closures, and notes where they store other functions.
func (p *Program) addOwn(fn *ssa.Function) {
	if !p.Body(fn) || fn.TypeParams() != nil {
		return
	}
	p.Functions = append(p.Functions, fn)
	for instruction := range ssaform.Instructions(fn) {
		p.noteStoredFunction(instruction)
	}
	for _, closure := range fn.AnonFuncs {
		p.addOwn(closure)
	}
}

func (g *graph) noteStoredFunction(instruction ssa.Instruction) {
	switch i := instruction.(type) {
	case *ssa.Store:
		held := ssaform.FunctionIn(i.Val)
		if held == nil {
			return
		}
		if slot := ssaform.Slot(i.Addr); slot != nil {
			g.stored[slot] = append(g.stored[slot], held)
		} else if ssaform.Is[*ssa.IndexAddr](i.Addr) {
			g.tabled = append(g.tabled, held)
		}
	case *ssa.MapUpdate:
		if held := ssaform.FunctionIn(i.Value); held != nil {
			g.tabled = append(g.tabled, held)
		}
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
	hasOtherType := func(fn *ssa.Function) bool { return !types.Identical(fn.Signature, v.Type().Underlying()) }
	return slices.DeleteFunc(slices.Clone(p.tabled), hasOtherType)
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
		p.noteNamed(operands)
		if slices.ContainsFunc(operands, meansNoContent) {
			p.abilities[fn] |= ExpectsNoContent
		}
	}
	for _, callee := range reached {
		p.callers[callee] = append(p.callers[callee], fn)
	}
	return reached
}

// Method returns t's method of that name, or nil.
func (p *Program) Method(t types.Type, method *types.Func) *ssa.Function {
	if selection := p.MethodSets.MethodSet(t).Lookup(method.Pkg(), method.Name()); selection != nil {
		return p.MethodValue(selection)
	}
	return nil
}
