package state

import (
	"encoding/json"
	"fmt"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/codec"
)

// shapes infers one contract for each kind of resource.
func shapes(instances []Instance, options infer.Options) (*schema.Set, error) {
	set := schema.NewSet(schema.State)
	options.NoEnums = true
	options.NoEmbedded = true
	inferrer := infer.New(options)
	at := schema.ContextOf(&schema.Answer{})
	set.Miskeyed = Miskeyed(instances)
	masker := newKeyMasker(instances, set.Miskeyed)
	for _, instance := range instances {
		if instance.values == nil {
			note := instance.Address + " is stored in the flat form of Terraform 0.11, and is not inspected"
			set.Notes = append(set.Notes, note)
			continue
		}
		contract := instance.emptyContract()
		if known := set.Contracts[contract.ID]; known != nil {
			contract = known
		} else {
			contract.Root = inferrer.NewRoot()
			set.Add(contract)
		}
		sample, _ := json.Marshal(masker.sample(instance)) // just decoded from JSON
		contract.Dynamic = append(contract.Dynamic, instance.unwrapped...)
		contract.SawSize(int64(len(instance.Attributes)))
		if _, err := inferrer.Add(contract.Root, infer.Sample{Tokens: codec.JSONOf(sample), At: at}); err != nil {
			return nil, fmt.Errorf("%s: %w", instance.Address, err)
		}
	}
	for _, contract := range set.Contracts {
		contract.Root.Walk(func(_ schema.Path, n *schema.Node) {
			n.SelfKeyed = n.Fields[selfKeyMark] != nil
			delete(n.Fields, selfKeyMark)
		})
	}
	return set, nil
}
