package model

import (
	"go/token"
	"go/types"
	"strings"
	"testing"
)

// function declares pkg.name, or a method if receiver is not empty.
func function(path, receiver, name string, results ...types.Type) *types.Func {
	pkg := types.NewPackage(path, "p")
	var recv *types.Var
	if receiver != "" {
		recv = types.NewParam(token.NoPos, pkg, "", pointerTo(pkg, receiver))
	}
	var returned []*types.Var
	for _, t := range results {
		returned = append(returned, types.NewParam(token.NoPos, pkg, "", t))
	}
	signature := types.NewSignatureType(recv, nil, nil, nil, types.NewTuple(returned...), false)
	return types.NewFunc(token.NoPos, pkg, name, signature)
}

func pointerTo(pkg *types.Package, name string) types.Type {
	return types.NewPointer(types.NewNamed(types.NewTypeName(token.NoPos, pkg, name, nil), types.NewStruct(nil, nil), nil))
}

func TestTheFirstRowThatMatchesGivesTheModel(t *testing.T) {
	const sdk = "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	for _, tc := range []struct {
		path, receiver, name string
		want                 Model
	}{
		{"log", "", "Fatalf", Model{Effect: Exits}},
		{"log", "Logger", "Printf", Model{Effect: Logs}},
		{"errors", "", "New", Model{Effect: MakesError}},
		{"errors", "", "Is", Model{Effect: Logs}},
		{"strings", "", "SplitN", Model{Effect: Splits}},
		{"strings", "", "Index", Model{Effect: Parses}},
		{"strings", "", "Join", Model{Effect: Computes}},
		{"net/netip", "", "MustParseAddr", Model{Effect: MustParse}},
		{"encoding/json", "Decoder", "Decode", Model{Effect: Decodes, Codec: JSON}},
		{"github.com/goccy/go-json", "", "Unmarshal", Model{Effect: Decodes, Codec: JSON}},
		{"encoding/xml", "", "Unmarshal", Model{Effect: Decodes, Codec: XML}},
		{"github.com/go-viper/mapstructure/v2", "", "WeakDecode", Model{Effect: Decodes, Codec: Mapstructure}},
		{sdk, "ResourceData", "Set", Model{Effect: Sets}},
		{sdk, "ResourceData", "GetRawConfig", Model{Effect: GetsRawValue}},
		{sdk, "ResourceData", "Id", Model{Effect: Configures}},
		{sdk, "", "NewSet", Model{Effect: BuildsSet}},
		{"reflect", "", "ValueOf", Model{}},
		{"example.test/strings", "", "Join", Model{}},
	} {
		if got := Of(function(tc.path, tc.receiver, tc.name)); got != tc.want {
			t.Errorf("%+v: got %+v", tc, got)
		}
	}
}

func TestAnOperationIsNamedByItsOutput(t *testing.T) {
	failure := types.Universe.Lookup("error").Type()
	for path, want := range map[string]string{
		"github.com/aws/aws-sdk-go-v2/service/ec2":       "GetVm",
		"github.com/aws/aws-sdk-go/service/ec2/ec2iface": "GetVm",
		"example.test/service/ec2":                       "",
	} {
		output := pointerTo(types.NewPackage(path, "p"), "GetVmOutput")
		if got := OperationOf(function(path, "Client", "GetVmWithContext", output, failure)); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
	for name, want := range map[string]string{
		"GetVmRequest":                  "GetVm",
		"awsRestjson1_serializeOpGetVm": "GetVm",
		"New":                           "",
	} {
		if got := OperationDeclaredBy(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestWhichPackagesAreNeverEntered(t *testing.T) {
	for path, want := range map[string]bool{
		"net/http": true,
		"slices":   false,
		"github.com/hashicorp/terraform-plugin-framework/types": true,
		"github.com/hashicorp/terraform-provider-tfe/internal":  false,
		"github.com/hashicorp/go-tfe":                           false,
		"github.com/aws/aws-sdk-go-v2/service/ec2":              true,
		"github.com/aws/aws-sdk-go-v2/aws":                      false,
		"github.com/ghodss/yaml":                                true,
		"gopkg.in/yaml.v3":                                      true,
		"google.golang.org/grpc/status":                         true,
		"google.golang.org/api/compute/v1":                      false,
	} {
		isStandard := !strings.Contains(path, ".")
		if got := IsPlumbing(path, isStandard); got != want {
			t.Errorf("%s: got %t, want %t", path, got, want)
		}
	}
}
