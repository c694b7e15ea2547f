// Package observe runs probes, and turns what they get into finished sets of contracts.
//
// It takes a probe of the configuration, or an argument of diff, and gives an Observation. It is where package probe,
// which gets bytes, meets the packages that read them: format for files, and recording for a provider's calls.
//
//	files, parts, snapshots, manifests  files and repositories
//	http, faults                        requests that drift sends itself
//	output                              a download, or a command's output
//	traffic, listener                   the calls of a command, heard through the proxy
//	refresh, calls                      the calls that drift makes of a provider
//	plan                                those that the user's own CLI makes
//	suite, tests                        those of a command's CLIs, as in acceptance tests
//	recorded                            what those three leave to be replayed
//	discover, evidence, queries         what lies in a checkout without being named
//
// It assumes nothing about what a difference means, and writes no snapshot.
package observe
