// Package scan is `drift scan`: it lists what a provider's code trusts without a guard.
//
// It takes the folder of a Go module, or those of two checkouts, and gives a report. Package source does the
// analysis. It assumes that the snapshots, and the recordings and models in the folder, show what the API can send.
package scan
