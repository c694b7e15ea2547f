package observe

import (
	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/snapshot"
	"github.com/drift/drift/internal/traffic/fault"
)

// Known is what a run of a probe may rely on. A snapshot says what a sound answer looks like, and so what a fault does.
type Known struct {
	// Snapshot is nil if the probe has none.
	Snapshot *schema.Set
	Purpose  Purpose
}

// Purpose is why a probe is run.
type Purpose uint8

const (
	// ToCompare reads only what the snapshot was able to.
	ToCompare Purpose = iota
	// ToUpdate also looks for more to read.
	ToUpdate
	// ToReset does too, and does not take the snapshot's word for what is usual.
	ToReset
)

// responses returns the snapshot's contracts, or nil unless they are of responses and are to be relied on.
func (k Known) responses() map[schema.ID]*schema.Contract {
	if k.Purpose == ToReset || k.Snapshot == nil || k.Snapshot.Kind != schema.Responses {
		return nil
	}
	return k.Snapshot.Contracts
}

func (k Known) forFaults() fault.Snapshot {
	return fault.Snapshot{Set: k.Snapshot, Resetting: k.Purpose == ToReset}
}

// Store returns the configuration's snapshots.
func (o *Observer) Store() snapshot.Store {
	return snapshot.Store{Dir: o.Config.Snapshots, MostLines: o.Config.SnapshotLines}
}

// Snapshot loads a probe's snapshot, finished as its observations are.
func (o *Observer) Snapshot(p *config.Probe) (*schema.Set, error) {
	set, err := o.Store().Load(p.Name)
	if err != nil {
		return nil, err
	}
	infer.Finish(set, o.Config.Options(p).Inference)
	return set, nil
}

// Known is for a command that can do without the probe's snapshot, so one that is missing or damaged is no error.
func (o *Observer) Known(p *config.Probe) Known {
	set, _ := o.Snapshot(p)
	return Known{Snapshot: set}
}
