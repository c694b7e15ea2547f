// Package provider is the one boundary between drift and a provider. It knows no engine.
//
// A Plugin is a provider's binary. Starting it gives a Driver, which takes a Call, such as "read this
// resource", and gives an Outcome in neutral values. Package terraform implements both for plugin
// protocols 5 and 6, and package providertest in memory, for tests.
//
// It assumes that a provider reaches its API over HTTP, and only through the transport that it is started with.
package provider
