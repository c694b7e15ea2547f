// Package prove is `drift prove`: it finds the answers that would crash a provider, before the API gives them.
//
// It takes probes that run providers, and gives a report of every trial. Each probe's recording is made live
// or read from its file, and is replayed to one provider or several. Package trial runs the trials.
// It assumes that a crash is breaking if the API has shown its cause, a model allows it,
// or a saved recording did not have it.
package prove
