package terraform

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/drift/drift/internal/provider"
)

// nestingBlock has a nested member of each kind. Every object in it has a name that is set, an id that is computed,
// and a zone that may be either.
func nestingBlock() *tfjson.SchemaBlock {
	plain := func() map[string]*tfjson.SchemaAttribute {
		return map[string]*tfjson.SchemaAttribute{
			"name": {AttributeType: cty.String, Optional: true},
			"id":   {AttributeType: cty.String, Computed: true},
			"zone": {AttributeType: cty.String, Optional: true, Computed: true},
		}
	}
	block := &tfjson.SchemaBlock{Attributes: plain(), NestedBlocks: map[string]*tfjson.SchemaBlockType{}}
	block.Attributes["tags"] = &tfjson.SchemaAttribute{AttributeType: cty.Map(cty.String), Optional: true}
	block.Attributes["free"] = &tfjson.SchemaAttribute{AttributeType: cty.DynamicPseudoType, Optional: true}
	for _, mode := range []tfjson.SchemaNestingMode{"single", "list", "set", "map"} {
		block.NestedBlocks[string(mode)] = &tfjson.SchemaBlockType{
			NestingMode: mode, Block: &tfjson.SchemaBlock{Attributes: plain()},
		}
		block.Attributes["auto_"+string(mode)] = &tfjson.SchemaAttribute{
			Optional: true, Computed: true,
			AttributeNestedType: &tfjson.SchemaNestedAttributeType{NestingMode: mode, Attributes: plain()},
		}
	}
	return block
}

// valueOf reads the members of an object, in JSON with single quotes. Those that it leaves out are null.
func valueOf(t *testing.T, block *tfjson.SchemaBlock, members string) cty.Value {
	t.Helper()
	v, err := ctyjson.Unmarshal([]byte("{"+strings.ReplaceAll(members, "'", `"`)+"}"), typeOf(block))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func expectValue(t *testing.T, block *tfjson.SchemaBlock, got cty.Value, members string) {
	t.Helper()
	if want := valueOf(t, block, members); !got.RawEquals(want) {
		t.Errorf("-want +got:\n%s", cmp.Diff(neutralValue(want, typeOf(block)), neutralValue(got, typeOf(block))))
	}
}

func TestProposedState(t *testing.T) {
	block := nestingBlock()
	for name, c := range map[string]struct{ prior, config, want string }{
		"what is computed and unset stays": {`'id':'1','zone':'a','name':'x'`, `'name':'y'`, `'id':'1','zone':'a','name':'y'`},
		"what is configured wins":          {`'zone':'a'`, `'zone':'b'`, `'zone':'b'`},
		"a null clears":                    {`'name':'x','tags':{'a':'b'}`, ``, ``},
		"a single block": {
			`'single':{'id':'1','name':'x'}`, `'single':{'name':'y'}`, `'single':{'id':'1','name':'y'}`,
		},
		"a new single block":     {``, `'single':{'name':'y'}`, `'single':{'name':'y'}`},
		"a removed single block": {`'single':{'id':'1'}`, ``, ``},
		"a list pairs by index": {
			`'list':[{'id':'1','name':'x'}]`, `'list':[{'name':'y'},{'name':'x'}]`,
			`'list':[{'id':'1','name':'y'},{'name':'x'}]`,
		},
		"a shorter list":  {`'list':[{'id':'1'},{'id':'2'}]`, `'list':[{}]`, `'list':[{'id':'1'}]`},
		"an emptied list": {`'list':[{'id':'1'}]`, `'list':[]`, `'list':[]`},
		"a map pairs by key": {
			`'map':{'a':{'id':'1'},'b':{'id':'2'}}`, `'map':{'b':{'name':'x'},'c':{}}`,
			`'map':{'b':{'id':'2','name':'x'},'c':{}}`,
		},
		"a set pairs by what is configured": {
			`'set':[{'id':'1','name':'x','zone':'a'},{'id':'2','name':'y'}]`, `'set':[{'name':'x'},{'name':'z'}]`,
			`'set':[{'id':'1','name':'x','zone':'a'},{'name':'z'}]`,
		},
		"a set's element with another zone is new": {
			`'set':[{'id':'1','zone':'a'}]`, `'set':[{'zone':'b'}]`, `'set':[{'zone':'b'}]`,
		},
		"a set's prior element pairs once": {
			`'set':[{'id':'1','zone':'a'}]`, `'set':[{'zone':'a'},{}]`, `'set':[{'id':'1','zone':'a'},{}]`,
		},
		"nested attributes pair as blocks do": {
			`'auto_single':{'id':'1'},'auto_list':[{'id':'2'}],'auto_map':{'a':{'id':'3'}},'auto_set':[{'id':'4'}]`,
			`'auto_single':{},'auto_list':[{}],'auto_map':{'a':{}},'auto_set':[{}]`,
			`'auto_single':{'id':'1'},'auto_list':[{'id':'2'}],'auto_map':{'a':{'id':'3'}},'auto_set':[{'id':'4'}]`,
		},
		"an unset nested attribute that the provider filled in stays": {
			`'auto_list':[{'id':'1','zone':'a'}]`, ``, `'auto_list':[{'id':'1','zone':'a'}]`,
		},
		"one that only a user can have set is removed": {`'auto_single':{'name':'x'},'auto_set':[{'name':'x'}]`, ``, ``},
	} {
		t.Run(name, func(t *testing.T) {
			expectValue(t, block, proposedState(block, valueOf(t, block, c.prior), valueOf(t, block, c.config)), c.want)
		})
	}
}

func TestDerivedConfig(t *testing.T) {
	block := nestingBlock()
	for state, want := range map[string]string{
		`'id':'1','zone':'a','name':'x','tags':{'a':'b'}`:        `'name':'x','tags':{'a':'b'}`,
		`'single':{'id':'1','name':'x'},'list':[{'zone':'a'}]`:   `'single':{'name':'x'},'list':[{}]`,
		`'set':[{'id':'1','name':'x'}],'map':{'a':{'id':'2'}}`:   `'set':[{'name':'x'}],'map':{'a':{}}`,
		`'auto_list':[{'id':'1'}],'auto_single':{'zone':'a'}`:    ``,
		`'auto_list':[{'id':'1','name':'x'}],'list':[],'set':[]`: `'auto_list':[{'name':'x'}],'list':[],'set':[]`,
	} {
		t.Run(state, func(t *testing.T) {
			stored := valueOf(t, block, state)
			derived := derivedConfig(block, stored)
			expectValue(t, block, derived, want)
			// That is what makes it a configuration that the state could have come from.
			expectValue(t, block, proposedState(block, stored, derived), state)
		})
	}
}

func TestWithEmptyBlocks(t *testing.T) {
	block := nestingBlock()
	block.NestedBlocks["list"].Block = nestingBlock()
	const none = `'list':[],'set':[],'map':{}`
	for state, want := range map[string]string{
		``:                      none,
		`'single':{'name':'x'}`: `'single':{'name':'x'},` + none,
		`'list':[{'name':'x'}]`: `'list':[{'name':'x',` + none + `}],'set':[],'map':{}`,
	} {
		t.Run(state, func(t *testing.T) { expectValue(t, block, withEmptyBlocks(block, valueOf(t, block, state)), want) })
	}
	if gone := withEmptyBlocks(block, cty.NullVal(typeOf(block))); !gone.IsNull() {
		t.Errorf("a resource that is gone became %#v", gone)
	}
}

func TestWithIgnored(t *testing.T) {
	block := nestingBlock()
	free := func(first, second string) string {
		return `'free':{'type':['object',{'a':['tuple',['string','string']]}],'value':{'a':['` + first + `','` + second + `']}}`
	}
	for name, c := range map[string]struct{ path, prior, config, want string }{
		"an attribute":       {"name", `'name':'x','zone':'a'`, `'name':'y','zone':'b'`, `'name':'x','zone':'b'`},
		"one that was unset": {"name", ``, `'name':'y'`, ``},
		"a computed one":     {"id", `'id':'1'`, ``, `'id':'1'`},
		"no such attribute":  {"other", `'name':'x'`, `'name':'y'`, `'name':'y'`},
		"all": {
			"", `'id':'1','zone':'a','name':'x','list':[{'id':'2','name':'x'}]`, `'name':'y','zone':'b'`,
			`'name':'x','list':[{'name':'x'}]`,
		},
		"a key":                   {"tags a", `'tags':{'a':'1','b':'1'}`, `'tags':{'a':'2','b':'2'}`, `'tags':{'a':'1','b':'2'}`},
		"a key that is not set":   {"tags a", `'tags':{'a':'1','b':'1'}`, ``, `'tags':{'a':'1'}`},
		"a key that is not there": {"tags a", ``, `'tags':{'a':'2'}`, `'tags':{}`},
		"a key that neither has":  {"tags a", `'tags':{'b':'1'}`, ``, ``},
		"in a single block":       {"single name", `'single':{'name':'x'}`, `'single':{'zone':'b'}`, `'single':{'name':'x','zone':'b'}`},
		"in a list": {
			"list 1 name", `'list':[{'name':'a'},{'name':'b'}]`, `'list':[{'name':'c'},{'name':'d'}]`,
			`'list':[{'name':'c'},{'name':'b'}]`,
		},
		"past the prior list's end": {"list 0 name", `'list':[]`, `'list':[{'name':'c'}]`, `'list':[{'name':'c'}]`},
		"in a map":                  {"map a name", `'map':{'a':{'name':'x'}}`, `'map':{'a':{}}`, `'map':{'a':{'name':'x'}}`},
		"a set has no index":        {"set 0 name", `'set':[{'name':'x'}]`, `'set':[{'name':'y'}]`, `'set':[{'name':'y'}]`},
		"in a dynamic value":        {"free a 1", free("p", "q"), free("r", "s"), free("r", "q")},
		"a dynamic value of another type": {
			"free a", `'free':{'type':['object',{'a':'bool'}],'value':{'a':true}}`,
			`'free':{'type':['map','string'],'value':{'a':'x','b':'y'}}`,
			`'free':{'type':['object',{'a':'bool','b':'string'}],'value':{'a':true,'b':'y'}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			ignored := []provider.Steps{strings.Fields(c.path)}
			expectValue(t, block, withIgnored(block, valueOf(t, block, c.prior), valueOf(t, block, c.config), ignored), c.want)
		})
	}
}
