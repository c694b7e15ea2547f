// Package terraform runs Terraform and OpenTofu providers over plugin protocol 5 or 6, by itself or for a real CLI.
//
// It takes a provider's binary, which it can also fetch or build, and gives a provider.Plugin.
//
//	client    one process, and the gRPC connection to it
//	driver    a provider.Call as that protocol's requests, with the proxy between the process and its API
//	message   the two protocols' messages, by field name
//	schema    those messages as the types of terraform-json
//	config    JSON as a value of some schema, and state.go such a value as a neutral one
//	proposed  the engine's rules for what a provider is asked to plan, and plan.go for what its answer means
//	relay     the provider as a CLI sees it; connection.go is one instance, and watch.go makes calls of its requests
package terraform
