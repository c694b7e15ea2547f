package monitor

import (
	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
)

// baseline is a probe's snapshot as it was when it was loaded. Probes run without the
// snapshots' lock, so a command that saves must first ask whether it still is.
type baseline struct {
	// set is settled, and nil if there was none to load.
	set    *schema.Set
	digest string
}

func (m *Monitor) loadBaseline(p *config.Probe) (baseline, error) {
	// The digest comes first, so that a save between the two counts as a change.
	digest := m.store().Digest(p.Name)
	set, err := m.store().Load(p.Name)
	if err != nil {
		return baseline{}, err
	}
	infer.Finish(set, m.Config.Options(p).Inference)
	return baseline{set, digest}, nil
}

// isOutdated reports whether another run has saved the snapshot since.
func (m *Monitor) isOutdated(p *config.Probe, b baseline) bool {
	return m.store().Digest(p.Name) != b.digest
}
