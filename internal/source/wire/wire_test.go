package wire_test

import (
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/model"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/source/program/programtest"
	"github.com/drift/drift/internal/source/wire"
	"github.com/drift/drift/internal/support/moduletest"
)

// declarations has ~ for each backquote.
const declarations = `package p

import ("encoding/json"; "errors"; "strings"; "time")

type Meta struct{ Owner string; Name int }
type Twin struct{ Owner bool }

type VM struct {
	Meta
	Name    string          ~json:"name"~
	Size    int             ~json:"size,string"~
	Born    *time.Time      ~json:"born"~
	Secret  string          ~json:"-"~
	Raw     json.RawMessage ~json:"raw"~
	Disks   []struct{ GB float64 }
	Labels  map[string]bool
	Note    Nullable
	Day     Day
	private int
}

type Ambiguous struct{ Meta; Twin }

type Bucket struct {
	ID     string ~xml:"id,attr"~
	Grants []struct{ Right string ~xml:"right"~ } ~xml:"grants>grant"~
}

type Team struct {
	ID   string ~jsonapi:"primary,teams"~
	Size int    ~jsonapi:"attr,team-size"~
}

type Limiter struct{ Maker string ~mapstructure:"made_by"~ }
type Message struct{ FileName string ~protobuf:"bytes,1,opt,name=file_name,json=fileName"~ }
type GetVmOutput struct{ State *string ~locationName:"vmState"~ }

type Nullable struct{ value *int }

func (n *Nullable) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &n.value) }

type Day string

const Monday Day = "monday"

func (d *Day) UnmarshalText(text []byte) error {
	if !strings.EqualFold(string(text), "friday") { return errors.New("unknown") }
	return nil
}

type Disk struct{ Size int ~json:"-"~ }

func (d *Disk) UnmarshalJSON(data []byte) error {
	var shadow struct{ Size *int ~json:"gigabytes"~ }
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.DisallowUnknownFields()
	decoder.Decode(&shadow)
	if shadow.Size == nil { return errors.New("required") }
	d.Size = *shadow.Size
	return nil
}
`

type loaded struct {
	scope   *types.Scope
	mappers wire.Mappers
}

func (l loaded) top(codec model.Codec, name string) wire.Step {
	t := l.scope.Lookup(name).Type()
	return wire.Step{Mapper: l.mappers.Choose(codec, t)[0], Type: t, XML: codec == model.XML}
}

func TestWire(t *testing.T) {
	t.Parallel()
	p := programtest.Load(t, moduletest.Files{"p.go": strings.ReplaceAll(declarations, "~", "`")})
	l := loaded{scope: program.PackageOf(p.Functions[0]).Scope(), mappers: wire.NewMappers(p)}
	t.Run("where a key lands", l.testKeys)
	t.Run("a type that decodes itself", l.testCustom)
}

func (l loaded) testKeys(t *testing.T) {
	const dropped = 0
	for _, tc := range []struct {
		codec            model.Codec
		top, path, field string
		accepts          schema.Types
	}{
		{model.JSON, "VM", "$.name", "Name", schema.String},
		{model.JSON, "VM", "$.OWNER", "Owner", schema.String},
		{model.JSON, "VM", "$.born", "Born", schema.String},
		{model.JSON, "VM", "$.disks[*].gb", "GB", schema.Number},
		{model.JSON, "VM", "$.labels.any", "Labels", schema.Bool},
		{model.JSON, "VM", "$.raw.any", "Raw", schema.Any},
		{model.JSON, "VM", "$.note", "Note", schema.Integer},
		{model.JSON, "VM", "$.day", "Day", schema.String},
		{model.JSON, "VM", "$.secret", "", dropped},
		{model.JSON, "VM", "$.private", "", dropped},
		{model.JSON, "VM", "$.labels[*]", "", dropped},
		{model.JSON, "Ambiguous", "$.owner", "", dropped},
		{model.JSON, "Disk", "$.gigabytes", "Size", schema.Integer},
		{model.XML, "Bucket", "$.grants.grant[*].right", "Right", schema.String},
		{model.XML, "Bucket", "$.grants.grant.right", "Right", schema.String},
		{model.XML, "Bucket", "$.id", "", dropped},
		{model.Tagged, "Team", "$.data.attributes.team-size", "Size", schema.Integer},
		{model.Tagged, "Team", "$.data.id", "ID", schema.String},
		{model.Tagged, "Limiter", "$.made_by", "Maker", schema.String},
		{model.Tagged, "Message", "$.fileName", "FileName", schema.String},
		{model.Tagged, "Message", "$.file_name", "FileName", schema.String},
		{model.Smithy, "GetVmOutput", "$.GetVmResult.vmState", "State", schema.String},
	} {
		step, kept := down(t, l.top(tc.codec, tc.top), tc.path)
		if !kept || tc.accepts == dropped {
			if kept != (tc.accepts != dropped) {
				t.Errorf("%s %s: kept is %t", tc.top, tc.path, kept)
			}
			continue
		}
		if accepts := step.Accepts(step.Type); step.Field.Name() != tc.field || accepts != tc.accepts|schema.Null {
			t.Errorf("%s %s lands in %s, which takes %s", tc.top, tc.path, step.Field.Name(), accepts)
		}
	}
	if size, _ := down(t, l.top(model.JSON, "VM"), "$.size"); !size.Field.Quoted {
		t.Error("the option ,string is lost")
	}
}

func down(t *testing.T, step wire.Step, text string) (below wire.Step, kept bool) {
	t.Helper()
	path, err := schema.ParsePath(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, next := range path {
		step, _, kept = step.Down(next)
		if !kept {
			break
		}
	}
	return step, kept
}

func (l loaded) testCustom(t *testing.T) {
	custom := func(name string) *wire.Custom {
		top := l.top(model.JSON, name)
		return top.Custom(top.Type)
	}
	if custom("VM") != nil {
		t.Error("a plain struct decodes itself")
	}
	if day := custom("Day"); !day.Rejects || !day.Knows("MONDAY") || !day.Knows("friday") || day.Knows("sunday") {
		t.Errorf("an enum is read as %+v", day)
	}
	if disk := custom("Disk"); !disk.Strict || !slices.Equal(disk.NeedsValue, []string{"gigabytes"}) {
		t.Errorf("a shadow struct is read as %+v", disk)
	}
	disk := l.top(model.JSON, "Disk")
	if field, filled := disk.Source(disk.Type, 0); !filled || field.Key != "gigabytes" {
		t.Errorf("Disk.Size is filled from %q", field.Key)
	}
}

func TestWhatADecoderLeavesInAnInterface(t *testing.T) {
	t.Parallel()
	anything := types.NewInterfaceType(nil, nil)
	text := types.Typ[types.String]
	for asserted, want := range map[types.Type]schema.Types{
		text:                         schema.String,
		types.Typ[types.Float64]:     schema.Number,
		types.Typ[types.Int]:         0,
		types.NewSlice(anything):     schema.Array,
		types.NewSlice(text):         0,
		types.NewMap(text, anything): schema.Object,
	} {
		if got := wire.Dynamic(asserted); got != want {
			t.Errorf("%s: got %s, want %s", asserted, got, want)
		}
	}
}
