package alert

const (
	// runsToClear and runsToRecover are how long a finding and a failure must stay away at first.
	runsToClear   = 3
	runsToRecover = 1
	// cyclesToClear is for a fault that has come back: one seen every fourth run must then stay away for twelve.
	cyclesToClear = 3
	// longestQuiet bounds the wait, and is how long a fault is remembered after it was last seen.
	longestQuiet = 30
)

// damper keeps a fault that comes and goes from being told each time. It
// counts only the runs that could have seen the fault.
type damper struct {
	// Quiet counts the runs since the fault was last seen.
	Quiet int `json:"quiet,omitzero"`
	// Needs is how many quiet runs end it. It is 0 until the fault has come back once.
	Needs int `json:"needs,omitzero"`
	// Over means that its end was announced.
	Over bool `json:"over,omitzero"`
}

// seen notes a run with the fault.
func (d *damper) seen() {
	if d.Quiet > 0 {
		cycle := d.Quiet + 1
		d.Needs = min(max(d.Needs, cyclesToClear*cycle), longestQuiet)
	}
	d.Quiet = 0
	d.Over = false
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
