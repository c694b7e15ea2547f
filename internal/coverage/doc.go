// Package coverage is `drift coverage`: it says how much of a provider is watched.
//
// It takes the snapshots of some probes, the provider's schema and its source, and gives a tally of the
// provider's types with their operations, and of its read calls. It assumes no credentials, and calls no API.
package coverage
