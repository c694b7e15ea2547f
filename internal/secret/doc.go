// Package secret is all that drift knows about secrets.
//
// It keeps them by construction, and not by knowing their names. A saved recording is encrypted with a Key.
// Of what a provider says or is told, only the words of its own Vocabulary are shown or stored. A provider
// that is replayed to gets a StandIn for each credential.
//
// It assumes that whatever is in a provider's executable is public.
package secret
