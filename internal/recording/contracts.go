package recording

import (
	"fmt"
	"slices"

	"github.com/drift/drift/internal/format"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/traffic"
	"github.com/drift/drift/internal/traffic/route"
)

// ConfigureLabel stands for Configure among the labels of the types that make a call.
const ConfigureLabel = string(schema.ProviderSort)

// callerExchanges are some exchanges, with the label of the type that made them.
type callerExchanges struct {
	label     string
	exchanges []*traffic.Exchange
}

func (e *Entry) byCaller() []callerExchanges {
	return []callerExchanges{{ConfigureLabel, e.Setup}, {e.Call.Label(), e.Exchanges}}
}

// Contracts returns the finished contracts of the recording, without the user's data.
// Each type of resource counts as a test.
func (r *Recording) Contracts(filter Filter, options infer.Options, routes []string) (*schema.Set, error) {
	options.Secrets = slices.Concat(options.Secrets, r.LongSecrets())
	recorders := map[string]*traffic.Recorder{}
	var labels []string
	recorderOf := func(label string) *traffic.Recorder {
		if recorders[label] == nil {
			own := options
			own.IsUsers = filter.isUsers(label)
			recorders[label] = traffic.NewRecorder(traffic.Origin{Test: label}, own, routes)
			labels = append(labels, label)
		}
		return recorders[label]
	}
	for _, entry := range r.Checked() {
		if err := entry.addTo(recorderOf); err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Call.Address, err)
		}
	}
	set := schema.NewSet(schema.Responses)
	for _, label := range labels {
		own := recorders[label].Set()
		for _, contract := range own.Contracts {
			contract.Resources = []string{label}
		}
		_ = set.Merge(own) // only declared sets conflict
	}
	traffic.LearnRoutes(set, route.Templater{Routes: routes})
	filter.hideNames(set)
	infer.Finish(set, options)
	filter.hideWords(set)
	return set, nil
}

func (e *Entry) addTo(recorderOf func(label string) *traffic.Recorder) error {
	names := e.Call.Names()
	for _, caller := range e.byCaller() {
		for _, exchange := range caller.exchanges {
			if format.IsDescription(exchange.Body) {
				continue
			}
			named := *exchange
			named.Names = names
			if caller.label != ConfigureLabel {
				named.Caller = e.Call.Address
			}
			if err := recorderOf(caller.label).Add(named); err != nil {
				return err
			}
		}
	}
	return nil
}
