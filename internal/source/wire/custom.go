package wire

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/ssaform"
)

// Custom is what can be told of a type's own UnmarshalJSON or UnmarshalText.
type Custom struct {
	// Targets are the types that it decodes into in turn, such as a shadow
	// struct. With none, it reads the bytes by hand.
	Targets []types.Type
	// Strict means that it rejects unknown keys.
	Strict bool
	// Lenient means that it carries on after a value fails to decode.
	Lenient bool
	// Rejects means that it makes errors of its own, and Parses that it calls a parser.
	Rejects, Parses bool
	// Words are the strings that it knows, with the constants of its type.
	Words []string
	// NeedsValue lists the keys that may be neither null nor absent, and
	// NeedsKey those that may be null.
	NeedsValue, NeedsKey []string
	FoldsCase            bool

	// assigned maps a field to the key that it is filled from.
	assigned map[*types.Var]string
	wraps    types.Type
}

// Custom returns nil for a type that the codec decodes by itself.
func (m *Mapper) Custom(t types.Type) *Custom {
	t = Deref(t)
	custom, known := m.customs[t]
	if known {
		return custom
	}
	m.customs[t] = nil
	if ssaform.IsNamed(t, "time", "Time") || ssaform.IsNamed(t, "net", "IP") || IsRaw(t) || types.IsInterface(t) {
		return nil
	}
	if m.kind == model.XML && m.program.MethodSets.MethodSet(types.NewPointer(t)).Lookup(nil, "UnmarshalXML") != nil {
		custom = &Custom{Parses: true}
	}
	for _, name := range []string{"UnmarshalText", "UnmarshalJSON"} {
		if selection := m.program.MethodSets.MethodSet(types.NewPointer(t)).Lookup(nil, name); selection != nil && m.kind == model.JSON {
			custom = m.read(t, selection, name == "UnmarshalText")
		}
	}
	m.customs[t] = custom
	return custom
}

func (m *Mapper) read(t types.Type, selection *types.Selection, text bool) *Custom {
	custom := &Custom{assigned: map[*types.Var]string{}}
	if path := selection.Index(); len(path) > 1 {
		custom.wraps = t.Underlying().(*types.Struct).Field(path[0]).Type() // the method is promoted
		return custom
	}
	fn := m.program.MethodValue(selection)
	if text {
		custom.Targets = []types.Type{types.Typ[types.String]}
	}
	if fn == nil || !m.program.Body(fn) {
		custom.Parses = true
		return custom
	}
	r := customReader{Mapper: m, Custom: custom, receiver: fn.Params[0], seen: map[*ssa.Function]bool{}}
	r.scan(fn, 0)
	if len(custom.Targets) == 1 && len(r.inner) == 1 && !custom.Rejects && !custom.Parses {
		custom.wraps = custom.Targets[0]
	}
	if named, ok := t.(*types.Named); ok && named.Obj().Pkg() != nil {
		scope := named.Obj().Pkg().Scope()
		for _, name := range scope.Names() {
			if c, isConst := scope.Lookup(name).(*types.Const); isConst && c.Type() == t && c.Val().Kind() == constant.String {
				custom.Words = append(custom.Words, constant.StringVal(c.Val()))
			}
		}
	}
	return custom
}

type customReader struct {
	*Mapper
	*Custom
	receiver ssa.Value
	seen     map[*ssa.Function]bool
	// inner lists the receiver's fields that are decoded into directly.
	inner   []*types.Var
	listed  []string
	looksUp bool
}

func (r *customReader) scan(fn *ssa.Function, depth int) {
	r.seen[fn] = true
	for instruction := range ssaform.Instructions(fn) {
		for _, operand := range instruction.Operands(nil) {
			if word, ok := ssaform.StringOf(*operand); ok {
				r.Words = append(r.Words, word)
			}
		}
		switch i := instruction.(type) {
		case *ssa.Call:
			r.call(i, depth)
		case *ssa.Store:
			r.store(i)
		case *ssa.If:
			r.requirement(i)
		case *ssa.Lookup:
			r.looksUp = r.looksUp || i.CommaOk
		case *ssa.MakeInterface:
			r.Rejects = r.Rejects || i.Type().String() == "error"
		}
	}
	if r.looksUp && r.Rejects {
		r.NeedsKey = r.listed
	}
}

func (r *customReader) call(call *ssa.Call, depth int) {
	pkg, name := ssaform.Callee(&call.Call)
	switch effect := r.program.Model(&call.Call).Effect; {
	case effect == model.Decodes || name == "Unmarshal" && len(call.Call.Args) == 2:
		r.target(call)
	case effect == model.RejectsUnknownKeys:
		r.Strict = true
	case pkg == nil:
	case makesError(call):
		r.Rejects = true
	case name == "EqualFold" || name == "ToLower" || name == "ToUpper":
		r.FoldsCase = true
	case strings.HasPrefix(name, "Parse") || name == "Atoi" || name == "UnmarshalJSON" || name == "UnmarshalText":
		r.Parses = true
	case depth < 2 && call.Call.StaticCallee() != nil && !r.seen[call.Call.StaticCallee()] && r.program.Body(call.Call.StaticCallee()):
		r.scan(call.Call.StaticCallee(), depth+1)
	}
}

func makesError(value ssa.Value) bool {
	call, ok := value.(*ssa.Call)
	if !ok {
		return false
	}
	pkg, name := ssaform.Callee(&call.Call)
	if name == "Errorf" {
		format, _ := ssaform.StringOf(call.Call.Args[0])
		return !strings.Contains(format, "%w")
	}
	return pkg != nil && pkg.Name() == "errors" && name == "New"
}

func (r *customReader) target(call *ssa.Call) {
	boxed, ok := call.Call.Args[len(call.Call.Args)-1].(*ssa.MakeInterface)
	if !ok {
		return
	}
	field, isField := boxed.X.(*ssa.FieldAddr)
	_, isMap := Deref(boxed.X.Type()).Underlying().(*types.Map)
	switch {
	case isMap && slices.ContainsFunc(r.Targets, isStruct):
		// Unknown keys, or a whole value that failed, are parked in a map.
		r.Lenient = r.Lenient || isField
		return
	case isField && field.X == r.receiver:
		r.assigned[ssaform.FieldOf(field).Origin()] = ""
		r.inner = append(r.inner, ssaform.FieldOf(field))
	}
	r.Targets = append(r.Targets, Deref(boxed.X.Type()))
}

func isStruct(t types.Type) bool {
	_, is := Deref(t).Underlying().(*types.Struct)
	return is
}

// store notes which key of the shadow struct fills a field of the receiver.
func (r *customReader) store(store *ssa.Store) {
	if _, inList := store.Addr.(*ssa.IndexAddr); inList {
		if word, ok := ssaform.StringOf(store.Val); ok {
			r.listed = append(r.listed, word)
		}
	}
	field, ok := store.Addr.(*ssa.FieldAddr)
	if !ok || field.X != r.receiver {
		return
	}
	if key := r.keyBehind(store.Val, 0); key != "" {
		r.assigned[ssaform.FieldOf(field).Origin()] = key
	} else if local, isLocal := store.Val.(*ssa.Alloc); isLocal && len(r.Targets) == 1 && Deref(local.Type()) == r.Targets[0] {
		r.assigned[ssaform.FieldOf(field).Origin()] = ""
		r.inner = append(r.inner, ssaform.FieldOf(field))
	}
}

// keyBehind returns the key of the shadow field that value is computed from.
func (r *customReader) keyBehind(value ssa.Value, depth int) string {
	const deepest = 6
	if field, ok := value.(*ssa.FieldAddr); ok && field.X != r.receiver && slices.Contains(r.Targets, Deref(field.X.Type())) {
		source, _ := r.Field(field.X.Type(), field.Field)
		return source.Key
	}
	instruction, ok := value.(ssa.Instruction)
	if !ok || depth > deepest {
		return ""
	}
	operands := instruction.Operands(nil)
	if local, isLocal := value.(*ssa.Alloc); isLocal {
		for _, use := range *local.Referrers() {
			if store, isStore := use.(*ssa.Store); isStore && store.Addr == local {
				operands = append(operands, &store.Val)
			}
		}
	}
	for _, operand := range operands {
		if key := r.keyBehind(*operand, depth+1); key != "" {
			return key
		}
	}
	return ""
}

// requirement spots `if shadow.X == nil { return an error }`.
func (r *customReader) requirement(branch *ssa.If) {
	test, ok := branch.Cond.(*ssa.BinOp)
	if !ok || test.Op != token.EQL {
		return
	}
	then := branch.Block().Succs[0].Instrs
	exit, returns := then[len(then)-1].(*ssa.Return)
	zero, isConst := test.Y.(*ssa.Const)
	if returns && len(exit.Results) == 1 && makesError(exit.Results[0]) && isConst && (zero.IsNil() || zero.Value != nil && zero.Value.ExactString() == `""`) {
		r.NeedsValue = append(r.NeedsValue, r.keyBehind(test.X, 0))
	}
}
