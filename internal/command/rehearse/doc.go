// Package rehearse is `drift rehearse`: it tries a provider's new release on stored resources, and writes nothing.
//
// It takes a provider and a root module, plans that with its present release and with the new one, and gives a report
// of what only the new one does. That assumes the module's own credentials. With a state file instead, it needs
// none, and tries only the upgrade of each stored state.
package rehearse
