package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// cloudProvider is what the test binary serves as terraform-provider-cloud. It
// reads virtual machines with as little care as real providers do. A name that
// ends in "fixed" guards the image, one in "wide" has data sources that need no argument,
// and one in "telling" writes down its environment.
type cloudProvider struct {
	faultyProvider
	endpoint string
}

func stringSchema(names ...string) *tfprotov6.Schema {
	block := &tfprotov6.SchemaBlock{}
	for _, name := range names {
		block.Attributes = append(block.Attributes, &tfprotov6.SchemaAttribute{
			Name: name, Type: tftypes.String, Optional: true, Computed: true, Sensitive: name == "root_login",
		})
	}
	return &tfprotov6.Schema{Block: block}
}

var (
	cloudSchema = stringSchema("endpoint")
	vmSchema    = stringSchema("id", "name", "image", "disks", "root_login")
)

func attributesOf(value *tfprotov6.DynamicValue, schema *tfprotov6.Schema) map[string]string {
	var values map[string]tftypes.Value
	_ = must(value.Unmarshal(schema.ValueType())).As(&values)
	attributes := map[string]string{}
	for name, value := range values {
		var text string
		_ = value.As(&text)
		attributes[name] = text
	}
	return attributes
}

// vmState returns a null state for no attributes.
func vmState(attributes map[string]string) *tfprotov6.DynamicValue {
	state := tftypes.NewValue(vmSchema.ValueType(), nil)
	if attributes != nil {
		values := map[string]tftypes.Value{}
		for _, attribute := range vmSchema.Block.Attributes {
			values[attribute.Name] = tftypes.NewValue(tftypes.String, attributes[attribute.Name])
		}
		state = tftypes.NewValue(vmSchema.ValueType(), values)
	}
	return new(must(tfprotov6.NewDynamicValue(vmSchema.ValueType(), state)))
}

func diagnosticsOf(err error) []*tfprotov6.Diagnostic {
	if err == nil {
		return nil
	}
	return []*tfprotov6.Diagnostic{{Severity: tfprotov6.DiagnosticSeverityError, Summary: err.Error()}}
}

func (p *cloudProvider) GetProviderSchema(
	context.Context, *tfprotov6.GetProviderSchemaRequest,
) (*tfprotov6.GetProviderSchemaResponse, error) {
	vm := map[string]*tfprotov6.Schema{"cloud_vm": vmSchema}
	data := maps.Clone(vm)
	if strings.HasSuffix(p.name, "wide") {
		data["cloud_first"] = vmSchema
		data["cloud_newest"] = vmSchema
		data["cloud_oldest"] = vmSchema
	}
	return &tfprotov6.GetProviderSchemaResponse{Provider: cloudSchema, ResourceSchemas: vm, DataSourceSchemas: data}, nil
}

func (*cloudProvider) ValidateDataResourceConfig(
	_ context.Context, req *tfprotov6.ValidateDataResourceConfigRequest,
) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	var err error
	if req.TypeName == "cloud_vm" && attributesOf(req.Config, vmSchema)["id"] == "" {
		err = errors.New("one of id and name is needed")
	}
	return &tfprotov6.ValidateDataResourceConfigResponse{Diagnostics: diagnosticsOf(err)}, nil
}

func (*cloudProvider) ValidateProviderConfig(
	context.Context, *tfprotov6.ValidateProviderConfigRequest,
) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return &tfprotov6.ValidateProviderConfigResponse{}, nil
}

func (p *cloudProvider) ConfigureProvider(
	_ context.Context, req *tfprotov6.ConfigureProviderRequest,
) (*tfprotov6.ConfigureProviderResponse, error) {
	p.endpoint = cmp.Or(attributesOf(req.Config, cloudSchema)["endpoint"], os.Getenv("CLOUD_URL"))
	var account struct{ Plan *struct{ Name string } }
	err := p.get("/account", &account)
	if err == nil && account.Plan.Name == "closed" { // crashes on a null plan
		err = errors.New("the account is closed")
	}
	return &tfprotov6.ConfigureProviderResponse{Diagnostics: diagnosticsOf(err)}, nil
}

func (*cloudProvider) UpgradeResourceState(
	_ context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	var stored map[string]string
	err := json.Unmarshal(req.RawState.JSON, &stored)
	return &tfprotov6.UpgradeResourceStateResponse{UpgradedState: vmState(stored)}, err
}

func (*cloudProvider) ImportResourceState(
	_ context.Context, req *tfprotov6.ImportResourceStateRequest,
) (*tfprotov6.ImportResourceStateResponse, error) {
	imported := &tfprotov6.ImportedResource{TypeName: req.TypeName, State: vmState(map[string]string{"id": req.ID})}
	return &tfprotov6.ImportResourceStateResponse{ImportedResources: []*tfprotov6.ImportedResource{imported}}, nil
}

func (p *cloudProvider) ReadResource(
	_ context.Context, req *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	state, err := p.readVM(attributesOf(req.CurrentState, vmSchema))
	return &tfprotov6.ReadResourceResponse{NewState: vmState(state), Diagnostics: diagnosticsOf(err)}, nil
}

func (*cloudProvider) PlanResourceChange(
	_ context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	return &tfprotov6.PlanResourceChangeResponse{PlannedState: req.ProposedNewState}, nil
}

func (p *cloudProvider) ReadDataSource(
	_ context.Context, req *tfprotov6.ReadDataSourceRequest,
) (*tfprotov6.ReadDataSourceResponse, error) {
	arguments := attributesOf(req.Config, vmSchema)
	arguments["id"] = cmp.Or(arguments["id"], strings.TrimPrefix(req.TypeName, "cloud_"))
	state, err := p.readVM(arguments)
	return &tfprotov6.ReadDataSourceResponse{State: vmState(state), Diagnostics: diagnosticsOf(err)}, nil
}

func (p *cloudProvider) get(path string, into any) error {
	request := must(http.NewRequest(http.MethodGet, p.endpoint+path, nil))
	// The same provider also speaks GraphQL, and AWS's JSON protocol.
	if query := os.Getenv("CLOUD_QUERY"); query != "" && path != "/account" {
		request = must(http.NewRequest(http.MethodPost, p.endpoint+"/api", strings.NewReader(`{"query":`+quote(query)+`}`)))
		into = &struct{ Data struct{ VM any } }{struct{ VM any }{into}}
	}
	if target := os.Getenv("CLOUD_TARGET"); target != "" && path != "/account" {
		request = must(http.NewRequest(http.MethodPost, p.endpoint+"/", strings.NewReader("{}")))
		request.Header.Set("X-Amz-Target", target)
	}
	request.Header.Set("Authorization", "Bearer "+os.Getenv("CLOUD_TOKEN"))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		body := must(io.ReadAll(response.Body))
		return fmt.Errorf("status %d for the token %s, which was refused with %q",
			response.StatusCode, os.Getenv("CLOUD_TOKEN"), body)
	}
	return json.NewDecoder(response.Body).Decode(into)
}

func (p *cloudProvider) readVM(state map[string]string) (map[string]string, error) {
	var vm struct {
		Name, Login string
		Live, Ready *bool
		Image       *struct{ Name string }
		Disks       []string
	}
	switch err := p.get("/vms/"+state["id"], &vm); {
	case err != nil:
		return state, err
	case vm.Live == nil:
		return nil, nil
	case vm.Ready != nil && !*vm.Ready:
		time.Sleep(time.Hour)
	case vm.Name == "":
		panic("no name beside " + vm.Login + " for " + os.Getenv("CLOUD_TOKEN"))
	}
	state["name"] = vm.Name
	state["disks"] = strings.Join(vm.Disks, ",")
	state["root_login"] = vm.Login
	if vm.Image != nil || !strings.HasSuffix(p.name, "fixed") {
		state["image"] = vm.Image.Name // crashes on a null image
	}
	return state, nil
}
