// Package rehearse is `drift rehearse`: it tries a provider's state upgrade on every stored resource.
//
// It takes a provider and a state file, and gives a report. It assumes no credentials, and writes nothing.
package rehearse
