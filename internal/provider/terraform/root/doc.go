// Package root has the user's own terraform or tofu plan a root module, with each provider behind a relay.
//
// It takes an initialised folder, and gives a provider.Transcript for each provider configuration in it. The CLI
// evaluates the variables, modules and aliases, and reads the backend. It takes no lock, and writes nothing.
//
//	module     the folder, its CLI and its environment
//	installed  the binaries that the CLI would start
//	plan       one run of the CLI, and output.go what it prints
//	addresses  which resource each call is about
//
// It assumes that the plan runs on this machine, and has a remote backend do so.
package root
