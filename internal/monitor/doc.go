// Package monitor runs probes against their snapshots: `record`, `check` and `accept`.
//
// It takes a selection of probes, and gives a report. It only puts the steps in order. For `check`:
//
//  1. Each probe's snapshot is loaded, the probe is run (package observe), and the two are compared (package judge).
//  2. The findings are tried on each provider that was run (package trial).
//  3. The provider's source is asked about them (package judge again).
//
// It assumes that other runs may use the same snapshots. Probes run without their lock, so a
// command that saves first looks whether the snapshot is still the one that it loaded.
package monitor
