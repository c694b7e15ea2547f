package state

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/stream"
)

const rawVersion = 4

// rawState is terraform.tfstate, which terraform-json does not read.
type rawState struct {
	Version   int `json:"version"`
	Resources []struct {
		Module    string        `json:"module"`
		Mode      string        `json:"mode"`
		Type      string        `json:"type"`
		Name      string        `json:"name"`
		Provider  string        `json:"provider"`
		Instances []rawInstance `json:"instances"`
	} `json:"resources"`
}

type rawInstance struct {
	IndexKey      jsontext.Value    `json:"index_key"`
	Deposed       string            `json:"deposed"`
	SchemaVersion int64             `json:"schema_version"`
	Attributes    jsontext.Value    `json:"attributes"`
	Flat          map[string]string `json:"attributes_flat"`
	Private       []byte            `json:"private"`
	Sensitive     [][]struct {
		// Value is an attribute's name, or {"value": index}.
		Value any `json:"value"`
	} `json:"sensitive_attributes"`
}

// providerType matches provider["host/namespace/type"] and the older provider.type.
var providerType = regexp.MustCompile(`provider(?:\["[^"]*/|\.)([\w-]+)`)

func sortOf(mode string) schema.Sort {
	if mode == string(tfjson.DataResourceMode) {
		return schema.DataSort
	}
	return schema.ResourceSort
}

func withDeposed(address, key string) string {
	if key == "" {
		return address
	}
	return address + " (deposed " + key + ")"
}

func decodeRaw(data []byte) ([]Instance, error) {
	var state rawState
	if err := stream.Unmarshal(data, &state); err != nil {
		return nil, err
	}
	if state.Version != rawVersion {
		return nil, fmt.Errorf("this state has version %d, and drift reads version %d; use the output of `terraform show -json`", state.Version, rawVersion)
	}
	var instances []Instance
	for _, resource := range state.Resources {
		address := resource.Type + "." + resource.Name
		if sortOf(resource.Mode) == schema.DataSort {
			address = "data." + address
		}
		address = strings.TrimPrefix(resource.Module+"."+address, ".")
		for _, raw := range resource.Instances {
			instance := Instance{Address: address, Sort: sortOf(resource.Mode), Type: resource.Type, SchemaVersion: raw.SchemaVersion, Attributes: raw.Attributes, Flat: raw.Flat, Private: raw.Private, Deposed: raw.Deposed != ""}
			instance.plain, instance.unwrapped = unwrap(raw.Attributes)
			instance.values = raw.hideIn(decodeValue(instance.plain))
			if match := providerType.FindStringSubmatch(resource.Provider); match != nil {
				instance.Provider = match[1]
			}
			if raw.IndexKey != nil {
				instance.Address += "[" + string(raw.IndexKey) + "]"
			}
			instance.Address = withDeposed(instance.Address, raw.Deposed)
			instances = append(instances, instance)
		}
	}
	return instances, nil
}

// decodeValue keeps numbers as their tokens. Its input has been parsed once already.
func decodeValue(raw []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

func (raw rawInstance) hideIn(values any) any {
	for _, steps := range raw.Sensitive {
		// Spell the path as `show -json` would, with an index as a key.
		var marks any = true
		for i := len(steps) - 1; i >= 0; i-- {
			key := steps[i].Value
			if index, isIndex := key.(map[string]any); isIndex {
				key = index["value"]
			}
			marks = map[string]any{fmt.Sprint(key): marks}
		}
		values = hide(values, marks)
	}
	return values
}

// hide replaces each part of value that marks has true for, unless it is null.
func hide(value, marks any) any {
	if marks == true && value != nil {
		return infer.Hidden
	}
	byKey, _ := marks.(map[string]any)
	byIndex, _ := marks.([]any)
	switch v := value.(type) {
	case map[string]any:
		for key, mark := range byKey {
			if member, found := v[key]; found {
				v[key] = hide(member, mark)
			}
		}
	case []any:
		for i := range v {
			if i < len(byIndex) {
				v[i] = hide(v[i], byIndex[i])
			} else if byKey != nil {
				v[i] = hide(v[i], byKey[fmt.Sprint(i)])
			}
		}
	}
	return value
}

// decodePlan reads the state that a plan starts from. What it plans is partly unknown, and so has no shape yet.
func decodePlan(data []byte) ([]Instance, error) {
	var plan struct {
		Prior jsontext.Value `json:"prior_state"`
	}
	if err := stream.Unmarshal(data, &plan); err != nil {
		return nil, err
	}
	if plan.Prior.Kind() != '{' {
		return nil, errors.New("this plan starts from no state, so there is nothing to inspect; apply it, and use the output of `terraform show -json`")
	}
	return decodeShown(plan.Prior)
}

func decodeShown(data []byte) ([]Instance, error) {
	if err := stream.Unmarshal(data, &struct{}{}); err != nil {
		return nil, err
	}
	var state tfjson.State
	state.UseJSONNumber(true) // or large ids would be rounded
	if err := state.UnmarshalJSON(data); err != nil {
		// The library's message can quote a value.
		return nil, errors.New("this is not what `terraform show -json` prints, or is of a newer format; export it again")
	}
	var instances []Instance
	modules := []*tfjson.StateModule{cmp.Or(state.Values, &tfjson.StateValues{}).RootModule}
	for i := 0; i < len(modules); i++ {
		if modules[i] == nil {
			continue
		}
		modules = append(modules, modules[i].ChildModules...)
		for _, r := range modules[i].Resources {
			if r == nil {
				continue
			}
			attributes, _ := json.Marshal(r.AttributeValues) // just decoded from JSON
			instances = append(instances, Instance{
				Address: withDeposed(r.Address, r.DeposedKey), Sort: sortOf(string(r.Mode)), Type: r.Type, Provider: path.Base(r.ProviderName),
				SchemaVersion: int64(r.SchemaVersion), Attributes: attributes, Deposed: r.DeposedKey != "", values: hide(r.AttributeValues, decodeValue(r.SensitiveValues)),
				plain: attributes, shown: true,
			})
		}
	}
	return instances, nil
}
