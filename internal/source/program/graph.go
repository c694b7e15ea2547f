package program

import (
	"cmp"
	"go/constant"
	"go/token"
	"go/types"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// Ability is something that a function does, itself or through what it calls.
type Ability uint8

// The abilities that steer the analysis.
const (
	Fetches Ability = 1 << iota
	DecodesJSON
	RejectsUnknownKeys
	ExpectsNoContent
	ReadsRawConfig
)

type graph struct {
	abilities map[*ssa.Function]Ability
	callers   map[*ssa.Function][]*ssa.Function
	// stored lists the functions that the provider ever puts in a field or variable.
	stored      map[types.Object][]*ssa.Function
	implemented map[*types.Func][]*ssa.Function
}

// Can reports whether fn has any of the abilities.
func (p *Program) Can(fn *ssa.Function, abilities Ability) bool {
	return p.abilities[fn]&abilities != 0
}

// IsCalled reports whether any analysed function calls or makes fn.
func (p *Program) IsCalled(fn *ssa.Function) bool { return len(p.callers[fn]) > 0 }

// Instructions yields every instruction of fn.
func Instructions(fn *ssa.Function) func(yield func(ssa.Instruction) bool) {
	return func(yield func(ssa.Instruction) bool) {
		for _, block := range fn.Blocks {
			for _, instruction := range block.Instrs {
				if !yield(instruction) {
					return
				}
			}
		}
	}
}

// connect explores what the provider can reach, and passes abilities up to callers.
func (p *Program) connect(units []*unit) {
	p.graph = graph{map[*ssa.Function]Ability{}, map[*ssa.Function][]*ssa.Function{}, map[types.Object][]*ssa.Function{}, map[*types.Func][]*ssa.Function{}}
	for _, u := range units {
		if p.roles[u.types] >= Library {
			p.index(p.Package(u.types))
		}
	}
	slices.SortFunc(p.Functions, func(a, b *ssa.Function) int { return cmp.Compare(a.String(), b.String()) })
	queue, seen := slices.Clone(p.Functions), map[*ssa.Function]bool{}
	var able []*ssa.Function
	for ; len(queue) > 0; queue = queue[1:] {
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
	own := p.roles[pkg.Pkg] == Provider
	if own {
		pkg.Build()
		p.addOwn(pkg.Func("init"))
	}
	for _, name := range pkg.Pkg.Scope().Names() {
		if fn := pkg.Func(name); fn != nil && own {
			p.addOwn(fn)
		}
		named, isNamed := pkg.Pkg.Scope().Lookup(name).Type().(*types.Named)
		if pkg.Type(name) == nil || !isNamed || named.TypeParams() != nil || strings.Contains(name, "Mock") {
			continue
		}
		for method := range named.Methods() {
			p.methods[method.Name()] = append(p.methods[method.Name()], types.NewPointer(named))
			if own {
				p.addOwn(p.FuncValue(method))
			}
		}
	}
}

func (p *Program) addOwn(fn *ssa.Function) {
	if fn == nil || fn.TypeParams() != nil || p.testHelpers[p.Fset.File(fn.Pos())] {
		return
	}
	p.Functions = append(p.Functions, fn)
	for instruction := range Instructions(fn) {
		if store, ok := instruction.(*ssa.Store); ok && slot(store.Addr) != nil && FunctionIn(store.Val) != nil {
			p.stored[slot(store.Addr)] = append(p.stored[slot(store.Addr)], FunctionIn(store.Val))
		}
	}
	for _, closure := range fn.AnonFuncs {
		p.addOwn(closure)
	}
}

// FunctionIn returns the function that a value plainly is, or nil.
func FunctionIn(value ssa.Value) *ssa.Function {
	switch v := value.(type) {
	case *ssa.Function:
		return v
	case *ssa.MakeClosure:
		return FunctionIn(v.Fn)
	case *ssa.ChangeType:
		return FunctionIn(v.X)
	}
	return nil
}

// FieldOf returns the field that an instruction selects.
func FieldOf(address *ssa.FieldAddr) *types.Var {
	return address.X.Type().Underlying().(*types.Pointer).Elem().Underlying().(*types.Struct).Field(address.Field)
}

func slot(address ssa.Value) types.Object {
	switch a := address.(type) {
	case *ssa.FieldAddr:
		return FieldOf(a)
	case *ssa.Global:
		return a.Object()
	}
	return nil
}

// Targets returns what a call may run, going by types alone.
func (p *Program) Targets(call *ssa.CallCommon) []*ssa.Function {
	if fn := call.StaticCallee(); fn != nil {
		return []*ssa.Function{fn}
	}
	if load, ok := call.Value.(*ssa.UnOp); ok && load.Op == token.MUL && !call.IsInvoke() {
		return p.stored[slot(load.X)]
	}
	if !call.IsInvoke() || p.roles[call.Method.Pkg()] < Library {
		return nil
	}
	targets, known := p.implemented[call.Method]
	if contract, ok := call.Method.Signature().Recv().Type().Underlying().(*types.Interface); !known && ok {
		for _, candidate := range p.methods[call.Method.Name()] {
			if types.Implements(candidate, contract) {
				targets = append(targets, p.Method(candidate, call.Method))
			}
		}
		p.implemented[call.Method] = targets
	}
	return targets
}

// Method returns t's method of that name, or nil.
func (p *Program) Method(t types.Type, method *types.Func) *ssa.Function {
	if selection := p.MethodSets.MethodSet(t).Lookup(method.Pkg(), method.Name()); selection != nil {
		return p.MethodValue(selection)
	}
	return nil
}

// explore notes fn's own abilities, and returns what it calls or makes.
func (p *Program) explore(fn *ssa.Function) []*ssa.Function {
	reached := slices.Clone(fn.AnonFuncs)
	var operands []*ssa.Value
	for instruction := range Instructions(fn) {
		if call, ok := instruction.(ssa.CallInstruction); ok {
			reached = append(reached, p.Targets(call.Common())...)
			p.abilities[fn] |= p.AbilityOf(call.Common())
			for _, argument := range call.Common().Args {
				if passed := FunctionIn(argument); passed != nil {
					reached = append(reached, passed)
				}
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

func meansNoContent(operand *ssa.Value) bool {
	switch v := (*operand).(type) {
	case *ssa.Global:
		return v.Name() == "EOF"
	case *ssa.Const:
		return v.Value != nil && v.Value.Kind() == constant.Int && constant.Compare(v.Value, token.EQL, constant.MakeInt64(http.StatusNoContent))
	case *ssa.FieldAddr:
		return FieldOf(v).Name() == "ContentLength" && IsNamed(v.X.Type(), "net/http", "Response")
	case *ssa.Call:
		builtin, ok := v.Call.Value.(*ssa.Builtin)
		return ok && builtin.Name() == "len" && v.Call.Args[0].Type().String() == "[]byte"
	}
	return false
}

// Callee returns the package and name of what a call runs, as far as it is declared.
func Callee(call *ssa.CallCommon) (pkg *types.Package, name string) {
	if call.IsInvoke() {
		return call.Method.Pkg(), call.Method.Name()
	}
	if fn := call.StaticCallee(); fn != nil && fn.Object() != nil {
		return fn.Object().Pkg(), fn.Object().Name()
	}
	return nil, ""
}

// AbilityOf returns what a call does by itself, without looking into it.
func (p *Program) AbilityOf(call *ssa.CallCommon) Ability {
	pkg, name := Callee(call)
	results := call.Signature().Results()
	switch {
	case results.Len() > 0 && IsNamed(results.At(0).Type(), "net/http", "Response") && (call.StaticCallee() == nil || p.roles[pkg] < Library):
		return Fetches
	case pkg == nil:
	case p.roles[pkg] == Generated && results.Len() == 2 && strings.HasSuffix(results.At(0).Type().String(), "Output"):
		return Fetches
	case name == "GetRawConfig" || name == "GetRawPlan" || name == "GetRawState":
		return ReadsRawConfig
	case !strings.Contains(pkg.Path(), "json"):
	case name == "Unmarshal" || name == "Decode" || name == "UnmarshalRead":
		return DecodesJSON
	case name == "DisallowUnknownFields":
		return RejectsUnknownKeys
	}
	return 0
}

// IsNamed reports whether t is, or points to, the given type.
func IsNamed(t types.Type, pkg, name string) bool {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == pkg
}

// StringOf returns a constant string.
func StringOf(value ssa.Value) (text string, ok bool) {
	if c, isConst := value.(*ssa.Const); isConst && c.Value != nil && c.Value.Kind() == constant.String {
		return constant.StringVal(c.Value), true
	}
	return "", false
}
