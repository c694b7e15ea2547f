package state

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/drift/drift/internal/support/stream"
)

// decodePlan reads the state that a plan starts from. What it plans is partly unknown, and so has no shape yet.
func decodePlan(data []byte) ([]Instance, error) {
	var plan struct {
		Prior jsontext.Value `json:"prior_state"`
	}
	if err := stream.Unmarshal(data, &plan); err != nil {
		return nil, err
	}
	if plan.Prior.Kind() != '{' {
		return nil, errors.New("this plan starts from no state, so there is nothing to inspect; " +
			"apply it, and use the output of `terraform show -json`")
	}
	return decodeShown(plan.Prior)
}

func decodeShown(data []byte) ([]Instance, error) {
	// The library would not say where JSON is broken.
	if err := stream.Unmarshal(data, &struct{}{}); err != nil {
		return nil, err
	}
	var state tfjson.State
	state.UseJSONNumber(true) // or large ids would be rounded
	if err := state.UnmarshalJSON(data); err != nil {
		// The library's message can quote a value.
		return nil, errors.New("this is not what `terraform show -json` prints, or is of a newer format; " +
			"export it again")
	}
	var instances []Instance
	modules := []*tfjson.StateModule{cmp.Or(state.Values, &tfjson.StateValues{}).RootModule}
	for i := 0; i < len(modules); i++ {
		if modules[i] == nil {
			continue
		}
		modules = append(modules, modules[i].ChildModules...)
		for _, r := range modules[i].Resources {
			if r != nil {
				instances = append(instances, shownInstance(r))
			}
		}
	}
	return instances, nil
}

func shownInstance(r *tfjson.StateResource) Instance {
	attributes, _ := json.Marshal(r.AttributeValues) // just decoded from JSON
	instance := Instance{
		Address:       withDeposed(r.Address, r.DeposedKey),
		Sort:          sortOf(string(r.Mode)),
		Type:          r.Type,
		Provider:      path.Base(r.ProviderName),
		SchemaVersion: int64(r.SchemaVersion),
		Attributes:    attributes,
		Deposed:       r.DeposedKey != "",
		values:        hide(r.AttributeValues, decodeValue(r.SensitiveValues)),
		plain:         attributes,
		shown:         true,
	}
	if r.IdentityValues != nil && r.IdentitySchemaVersion != nil {
		instance.Identity, _ = json.Marshal(r.IdentityValues) // just decoded from JSON
		instance.IdentityVersion = int64(*r.IdentitySchemaVersion)
	}
	if strings.Contains(r.ProviderName, "/") {
		instance.ProviderSource = r.ProviderName
	}
	return instance
}
