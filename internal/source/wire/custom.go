package wire

import (
	"go/constant"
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
	// Variants are set if it fills one of several fields with the whole value.
	Variants []Variant
	// Strict means that each struct among them rejects unknown keys.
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
	// FoldsCase means that it takes its words in any letter case.
	FoldsCase bool

	// assigned maps a field to the key that it is filled from.
	assigned map[*types.Var]string
	// wraps is the one type that it only hands its bytes to, as a nullable wrapper does.
	wraps types.Type
}

// Variant is one struct of a union.
type Variant struct {
	Field *types.Var
	// Words are the strings that something must equal for it to be chosen. With none, it is chosen in another way.
	Words []string
}

// Custom returns what is known of the way in which t decodes itself. It is nil for a type that the codec fills.
func (m *Mapper) Custom(t types.Type) *Custom {
	t = Deref(t)
	if _, known := m.customs[t]; !known {
		m.customs[t] = nil // in case reading it leads back to t
		m.customs[t] = m.findCustom(t)
	}
	return m.customs[t]
}

func (m *Mapper) findCustom(t types.Type) *Custom {
	if isStandardText(t) || IsRaw(t) || types.IsInterface(t) {
		return nil
	}
	method := func(name string) *types.Selection {
		return m.program.MethodSets.MethodSet(types.NewPointer(t)).Lookup(nil, name)
	}
	switch {
	case m.kind == model.XML && method("UnmarshalXML") != nil:
		return &Custom{Parses: true}
	case m.kind == model.JSON && method("UnmarshalJSON") != nil:
		return m.readCustom(t, method("UnmarshalJSON"), nil)
	case m.kind == model.JSON && method("UnmarshalText") != nil:
		return m.readCustom(t, method("UnmarshalText"), []types.Type{types.Typ[types.String]})
	}
	return nil
}

// readCustom reads the body of a method, which the codec calls after decoding into the given targets.
func (m *Mapper) readCustom(t types.Type, method *types.Selection, targets []types.Type) *Custom {
	custom := &Custom{assigned: map[*types.Var]string{}}
	if path := method.Index(); len(path) > 1 {
		custom.wraps = t.Underlying().(*types.Struct).Field(path[0]).Type() // the method is promoted
		return custom
	}
	custom.Targets = targets
	fn := m.program.MethodValue(method)
	if !m.program.Body(fn) {
		custom.Parses = true
		return custom
	}
	r := customReader{Mapper: m, Custom: custom, receiver: fn.Params[0], seen: map[*ssa.Function]bool{}}
	r.scan(fn, 0)
	if len(custom.Targets) == 1 && len(r.inner) == 1 && !custom.Rejects && !custom.Parses {
		custom.wraps = custom.Targets[0]
	}
	// A struct that takes its members out of a map, one by one, has its own tags for keys and skips what does not fit.
	if isStruct(t) && len(r.inner) == 0 && len(custom.Targets) == 1 && ssaform.IsMap(custom.Targets[0]) {
		custom.Targets = []types.Type{t.Underlying(), custom.Targets[0]}
		custom.Lenient = true
	}
	if len(custom.Variants) == 1 {
		custom.Variants = nil
	}
	custom.Words = append(custom.Words, constantsOf(t)...)
	return custom
}

// constantsOf returns the string constants that the package of t declares with that type.
func constantsOf(t types.Type) (words []string) {
	named, ok := t.(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return nil
	}
	scope := named.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		c, isConst := scope.Lookup(name).(*types.Const)
		if isConst && c.Type() == t && c.Val().Kind() == constant.String {
			words = append(words, constant.StringVal(c.Val()))
		}
	}
	return words
}

// Knows reports whether a word is among its Words.
func (c *Custom) Knows(word string) bool {
	return slices.ContainsFunc(c.Words, func(known string) bool {
		return known == word || c.FoldsCase && strings.EqualFold(known, word)
	})
}
