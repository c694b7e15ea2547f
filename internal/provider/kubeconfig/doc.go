// Package kubeconfig lets drift stand between a provider and the cluster that its kubeconfig names.
//
// Such a file holds the server's URL and its authority, so neither a proxy nor a stand-in for an attribute is
// accepted. Find takes the values of a provider's settings, and gives an Access. That has two halves: a file for
// the provider, which leads to drift, and the routes by which drift gets to the cluster.
//
// It assumes that the context in use is the current one, or one that a setting names.
package kubeconfig
