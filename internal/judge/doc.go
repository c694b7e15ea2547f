// Package judge turns two sets of contracts into the findings that a user is shown.
//
// It takes an old and a new set, and gives a report. Package diff finds the differences. This package applies what
// the user has said about them, and what their code and state show:
//
//	queries    which parts of a GraphQL schema the provider asks for
//	ignores    the configuration's ignores; a snapshot's accepted changes are package accept's
//	focus      the resources that --resource and --state name, and usage.go what a change does to a configuration
//	source     the impact that the provider's source gives a finding
//	locations  the line of the repository at which a finding is shown
//
// It assumes that both sets are finished. It runs no probe and no provider.
package judge
