package estate

import (
	"fmt"
	"slices"

	"github.com/drift/drift/internal/route"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
)

// Contracts returns the settled contracts of the recording. Each type of resource counts as a test.
func (r *Recording) Contracts(options schema.Options, routes []string) (*schema.Set, error) {
	const shortestSecret = 6
	options.Secrets = slices.DeleteFunc(slices.Concat(options.Secrets, r.Secrets), func(secret string) bool { return len(secret) < shortestSecret })
	recorders := map[string]*traffic.Recorder{}
	var readers []string
	for _, read := range r.Reads {
		if read.Unchecked() != nil {
			continue
		}
		names := read.Names()
		for i, exchange := range read.Exchanges {
			reader := read.Label()
			if i < read.Setup {
				reader = string(schema.ProviderSort)
			}
			if recorders[reader] == nil {
				recorders[reader], readers = traffic.NewRecorder(traffic.Recording{Test: reader}, options, routes), append(readers, reader)
			}
			named := *exchange
			named.Names = names
			if err := recorders[reader].Add(named); err != nil {
				return nil, fmt.Errorf("%s: %w", read.Address, err)
			}
		}
	}
	set := schema.NewSet(schema.Responses)
	for _, reader := range readers {
		own := recorders[reader].Set()
		for _, contract := range own.Contracts {
			contract.Resources = []string{reader}
		}
		_ = set.Merge(own) // only declared sets conflict
	}
	traffic.LearnRoutes(set, route.Templater{Routes: routes})
	set.Settle(options)
	return set, nil
}
