// Package terraform reads the schemas of Terraform and OpenTofu providers. It takes what `providers schema -json`
// prints, or the same in the types of terraform-json, and gives a contract for each resource, data source, function
// and so on. It assumes that a section which the dump lacks was left out by the CLI, not removed by the provider.
package terraform

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/drift/drift/internal/format/document"
	"github.com/drift/drift/internal/schema"
)

// Format is what `terraform providers schema -json` prints.
var Format = document.Format{
	Name:    "provider-schema",
	Matches: func(outline *document.Outline) bool { return outline.JSON && outline.Has("provider_schemas") },
	Read:    read,
}

// dump is tfjson.ProviderSchemas without its UnmarshalJSON, which would parse
// the file twice more and lose the line of an error.
type dump tfjson.ProviderSchemas

func read(doc *document.Document) (sets []*schema.Set, err error) {
	defer func() {
		// cty panics on some malformed types instead of returning an error.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the provider schema has a malformed type (%v); dump it again", cause)
		}
	}()
	decoded, err := document.DecodeJSON[dump](doc)
	if err != nil {
		return nil, err
	}
	set, err := Convert((*tfjson.ProviderSchemas)(decoded))
	return []*schema.Set{set}, err
}

// Convert makes one set of the schemas of any number of providers.
func Convert(schemas *tfjson.ProviderSchemas) (*schema.Set, error) {
	if err := schemas.Validate(); err != nil {
		return nil, fmt.Errorf("%w; dump it again, or upgrade drift", err)
	}
	if len(schemas.Schemas) == 0 {
		return nil, errors.New("the dump holds no provider; run `terraform init` before dumping it")
	}
	set := schema.NewSet(schema.TerraformProvider)
	set.Omitted = slices.Clone(optionalSorts)
	for _, address := range slices.Sorted(maps.Keys(schemas.Schemas)) {
		c := converter{set: set, provider: withoutHost(address), several: len(schemas.Schemas) > 1}
		if schemas.Schemas[address] == nil {
			return nil, fmt.Errorf("the schema of %s is null; dump it again", address)
		}
		c.convert(schemas.Schemas[address])
		if c.err != nil {
			return nil, c.err
		}
		if !c.several {
			set.Provider = c.provider
		}
		isInDump := func(sort schema.Sort) bool { return !slices.Contains(c.absent, sort) }
		set.Omitted = slices.DeleteFunc(set.Omitted, isInDump)
	}
	return set, nil
}

// withoutHost leaves namespace/type of a provider's address, since Terraform and OpenTofu each name their own registry.
func withoutHost(address string) string {
	parts := strings.Split(address, "/")
	return strings.Join(parts[max(0, len(parts)-2):], "/")
}

// optionalSorts are the sections that some CLI leaves out of its dump.
var optionalSorts = []schema.Sort{
	schema.ActionSort, schema.EphemeralSort, schema.FunctionSort,
	schema.IdentitySort, schema.ListSort, schema.StateStoreSort,
}

// converter adds one provider's contracts to a set.
type converter struct {
	set      *schema.Set
	provider string
	several  bool
	// absent lists the sorts whose section the dump lacks.
	absent []schema.Sort
	// current is the contract being converted, for errors.
	current schema.ID
	err     error
}

func (c *converter) convert(p *tfjson.ProviderSchema) {
	config := &tfjson.Schema{}
	if p.ConfigSchema != nil {
		config.Block = p.ConfigSchema.Block
	}
	addSection(c, schema.ProviderSort, map[string]*tfjson.Schema{"": config}, c.schema)
	addSection(c, schema.ResourceSort, p.ResourceSchemas, c.schema)
	addSection(c, schema.DataSort, p.DataSourceSchemas, c.schema)
	addSection(c, schema.EphemeralSort, p.EphemeralResourceSchemas, c.schema)
	addSection(c, schema.ListSort, p.ListResourceSchemas, c.schema)
	addSection(c, schema.StateStoreSort, p.StateStoreSchemas, c.schema)
	addSection(c, schema.IdentitySort, p.ResourceIdentitySchemas, c.identity)
	addSection(c, schema.FunctionSort, p.Functions, c.function)
	addSection(c, schema.ActionSort, p.ActionSchemas, c.action)
}

// addSection adds a contract for each entry. convert returns its root, and the version of its schema.
func addSection[T any](
	c *converter, sort schema.Sort, section map[string]*T, convert func(*T) (*schema.Node, uint64),
) {
	if section == nil {
		c.absent = append(c.absent, sort)
	}
	for subject, entry := range section {
		c.current = sort.Of(subject)
		if entry == nil {
			c.fail("it is null")
			continue
		}
		root, version := convert(entry)
		contract := &schema.Contract{ID: c.current, Root: root, Traits: schema.Traits{Version: int64(version)}}
		if c.several {
			contract.Provider = c.provider
			// A resource's type starts with its provider's name, and seldom needs more to be unique.
			isAmbiguous := sort == schema.ProviderSort || sort == schema.FunctionSort
			if isAmbiguous || c.set.Contracts[contract.ID] != nil {
				contract.ID.Provider = c.provider
			}
		}
		c.set.Contracts[contract.ID] = contract
	}
}

func (c *converter) fail(cause string) {
	if c.err == nil {
		c.err = fmt.Errorf("the schema of %s is malformed: %s; dump it again", c.current, cause)
	}
}
