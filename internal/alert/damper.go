package alert

const (
	// runsToClear and runsToRecover are how long a finding and a failure must stay away at first.
	runsToClear   = 3
	runsToRecover = 1
	// longestQuiet bounds that wait, and is how long a fault is remembered after it was last seen.
	longestQuiet = 30
)

// damper keeps a fault that comes and goes from being told each time. It
// counts only the runs that could have seen the fault.
type damper struct {
	// Quiet counts the runs since it was last seen, and Needs how many its returns have shown it to take.
	Quiet int `json:"quiet,omitzero"`
	Needs int `json:"needs,omitzero"`
	// Over means that its end was announced.
	Over bool `json:"over,omitzero"`
}

// seen notes the fault. One that is back must next stay away for three such cycles.
func (d *damper) seen() {
	if d.Quiet > 0 {
		d.Needs = min(max(d.Needs, 3*(d.Quiet+1)), longestQuiet)
	}
	d.Quiet, d.Over = 0, false
}

// missed notes a run without the fault, and reports whether that run ends it.
func (d *damper) missed(least int) bool {
	d.Quiet++
	if d.Over || d.Quiet < max(d.Needs, least) {
		return false
	}
	d.Over = true
	return true
}

func (d damper) forgotten() bool { return d.Over && d.Quiet >= longestQuiet }
