package wire

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/ssaform"
)

// customReader fills in a Custom from the instructions of its method.
type customReader struct {
	*Mapper
	*Custom
	receiver ssa.Value
	seen     map[*ssa.Function]bool
	// inner lists the receiver's fields that are decoded into directly.
	inner []*types.Var
	// listed holds the strings that it puts in lists, and looksUp means that it tests a map for a key.
	// Together with an error, that is the loop by which generated clients require their keys.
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
	const deepest = 2 // helpers, such as IsValid, that are read too
	pkg, name := ssaform.Callee(&call.Call)
	callee := call.Call.StaticCallee()
	switch effect := r.program.Model(&call.Call).Effect; {
	case effect == model.Decodes || name == "Unmarshal" && len(call.Call.Args) == 2:
		r.target(call)
	case pkg == nil:
	case makesError(call):
		r.Rejects = true
	case name == "EqualFold" || name == "ToLower" || name == "ToUpper":
		r.FoldsCase = true
	case strings.HasPrefix(name, "Parse") || name == "Atoi" || name == "UnmarshalJSON" || name == "UnmarshalText":
		r.Parses = true
	case depth < deepest && !r.seen[callee] && r.program.Body(callee):
		r.scan(callee, depth+1)
	}
}

// makesError reports whether a value is a new error, and not one that wraps another.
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

// target notes what a call of Unmarshal decodes into.
func (r *customReader) target(call *ssa.Call) {
	boxed, ok := call.Call.Args[len(call.Call.Args)-1].(*ssa.MakeInterface)
	if !ok {
		return
	}
	field, isField := boxed.X.(*ssa.FieldAddr)
	_, isMap := Deref(boxed.X.Type()).Underlying().(*types.Map)
	switch {
	case isField && isEncodedAgain(call.Call.Args[0]):
		return // the field gets one member of the value, as it would from the codec
	case isMap && slices.ContainsFunc(r.Targets, isStruct):
		// Unknown keys, or a whole value that failed, are parked in a map.
		r.Lenient = r.Lenient || isField
		return
	case isField && field.X == r.receiver:
		r.assigned[ssaform.FieldOf(field).Origin()] = ""
		r.inner = append(r.inner, ssaform.FieldOf(field))
		r.variant(ssaform.FieldOf(field), call.Block())
	}
	target := Deref(boxed.X.Type())
	if isStruct(target) {
		r.Strict = r.rejectsUnknownKeys(call, target) && (r.Strict || !slices.ContainsFunc(r.Targets, isStruct))
	}
	r.Targets = append(r.Targets, target)
}

// isEncodedAgain reports whether some bytes are the result of a Marshal, and so not those that the method was given.
func isEncodedAgain(bytes ssa.Value) bool {
	result, isResult := bytes.(*ssa.Extract)
	if !isResult {
		return false
	}
	call, isCall := result.Tuple.(*ssa.Call)
	if !isCall {
		return false
	}
	_, name := ssaform.Callee(&call.Call)
	return name == "Marshal"
}

// variant notes a field that is given the whole value in some block, with the word that leads there.
func (r *customReader) variant(field *types.Var, block *ssa.BasicBlock) {
	if !ssaform.IsPointer(field.Type()) || Natural(field.Type()) != schema.Object || field.Embedded() {
		return
	}
	i := slices.IndexFunc(r.Variants, func(known Variant) bool { return known.Field == field })
	if i < 0 {
		i = len(r.Variants)
		r.Variants = append(r.Variants, Variant{Field: field})
	}
	r.Variants[i].Words = append(r.Variants[i].Words, wordsLeadingTo(block)...)
}

// wordsLeadingTo returns the strings of the tests for equality whose success leads straight to a block.
func wordsLeadingTo(block *ssa.BasicBlock) (words []string) {
	for _, from := range block.Preds {
		branch, branches := ssaform.Terminator(from).(*ssa.If)
		if !branches || from.Succs[0] != block {
			continue
		}
		test, isComparison := branch.Cond.(*ssa.BinOp)
		if !isComparison || test.Op != token.EQL {
			continue
		}
		compared := test.Y
		if boxed, isBoxed := compared.(*ssa.MakeInterface); isBoxed {
			compared = boxed.X
		}
		if word, isText := ssaform.StringOf(compared); isText {
			words = append(words, word)
		}
	}
	return words
}

// rejectsUnknownKeys reports whether a call fails on a key that a struct lacks. One that decodes itself is only
// handed the bytes, so the decoder's setting does not reach it.
func (r *customReader) rejectsUnknownKeys(decode *ssa.Call, target types.Type) bool {
	if own := r.Mapper.Custom(target); own != nil {
		return own.Strict
	}
	return r.program.IsStrict(decode)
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
	} else if ssaform.Is[*ssa.Alloc](store.Val) && len(r.Targets) == 1 && Deref(store.Val.Type()) == r.Targets[0] {
		r.assigned[ssaform.FieldOf(field).Origin()] = ""
		r.inner = append(r.inner, ssaform.FieldOf(field))
	}
}

// keyBehind returns the key of the shadow field that value is computed from.
func (r *customReader) keyBehind(value ssa.Value, depth int) string {
	const deepest = 6 // loads and conversions between the shadow field and the store
	field, isField := value.(*ssa.FieldAddr)
	if isField && field.X != r.receiver && slices.Contains(r.Targets, Deref(field.X.Type())) {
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
	if !ok || test.Op != token.EQL || !isNilOrEmpty(test.Y) {
		return
	}
	exit, returns := ssaform.Terminator(branch.Block().Succs[0]).(*ssa.Return)
	if returns && len(exit.Results) == 1 && makesError(exit.Results[0]) {
		r.NeedsValue = append(r.NeedsValue, r.keyBehind(test.X, 0))
	}
}

func isNilOrEmpty(v ssa.Value) bool {
	if text, isString := ssaform.StringOf(v); isString {
		return text == ""
	}
	c, isConst := v.(*ssa.Const)
	return isConst && c.IsNil()
}
