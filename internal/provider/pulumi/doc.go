// Package pulumi runs Pulumi's resource plugins: native, bridged and dynamic.
//
// It takes a plugin's binary, and gives a provider.Plugin, and a relay that serves it to the real CLI.
//
//	plugin, description   what all processes of a binary have in common
//	process, output       one process, and what it prints
//	runtime, hooks/       what Node and Python need to be started, routed and traced
//	driver, plan          calls, and the Check and Diff of the preview that follows
//	relay, connection     between the CLI and the processes; watch keeps the copy
//	resource, properties  a stack's resources, and their values
//
// It assumes, as the engine does, that a plugin prints a port and serves gRPC there, and that only its top-level
// properties have names of its own. Secrets are plain in a call, and their marks are kept beside it.
package pulumi
