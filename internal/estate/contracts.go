package estate

import (
	"fmt"
	"slices"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

// Contracts returns the settled contracts of the recording, without the user's data.
// Each type of resource counts as a test.
func (r *Recording) Contracts(filter Filter, options infer.Options, routes []string) (*schema.Set, error) {
	options.Secrets = slices.Concat(options.Secrets, r.LongSecrets())
	recorders := map[string]*traffic.Recorder{}
	var callers []string
	for _, read := range r.Reads {
		if read.Unchecked() != nil {
			continue
		}
		names := read.Names()
		for i, exchange := range read.Exchanges {
			caller := read.caller(i)
			if recorders[caller] == nil {
				own := options
				own.IsUsers = filter.isUsers(caller)
				recorders[caller] = traffic.NewRecorder(traffic.Origin{Test: caller}, own, routes)
				callers = append(callers, caller)
			}
			named := *exchange
			named.Names = names
			if err := recorders[caller].Add(named); err != nil {
				return nil, fmt.Errorf("%s: %w", read.Address, err)
			}
		}
	}
	set := schema.NewSet(schema.Responses)
	for _, caller := range callers {
		own := recorders[caller].Set()
		for _, contract := range own.Contracts {
			contract.Resources = []string{caller}
		}
		_ = set.Merge(own) // only declared sets conflict
	}
	traffic.LearnRoutes(set, route.Templater{Routes: routes})
	filter.hideNames(set)
	infer.Finish(set, options)
	filter.hideWords(set)
	return set, nil
}
