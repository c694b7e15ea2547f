package state

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/urn"
)

// IsOfPlugin reports whether the instance is a stack's, and is served by a plugin, which may be a bridged one.
func (i Instance) IsOfPlugin() bool {
	return i.stack != nil && i.stack.hasProvider && !urn.IsDynamic(i.Type)
}

// Bridge spells the resources of plugins as some releases of a Terraform provider would store them.
//
// Pulumi's bridge makes aws:ssm/parameter:Parameter of aws_ssm_parameter, but a package is free to depart from that.
// So a name only nominates a type. The less alike the names are, the more of the stored properties must be attributes
// of that type.
func Bridge(instances []Instance, releases ...*schema.Set) (matched, unmatched []Instance) {
	types := terraformTypes(releases)
	properties := map[string]map[string]any{}
	for _, instance := range instances {
		if properties[instance.Type] == nil {
			properties[instance.Type] = map[string]any{}
		}
		maps.Copy(properties[instance.Type], instance.stack.properties())
	}
	matches := map[string]*terraformType{}
	for token, stored := range properties {
		matches[token] = bestType(parseToken(token), stored, types)
	}
	for _, instance := range instances {
		match := matches[instance.Type]
		if match == nil {
			unmatched = append(unmatched, instance)
			continue
		}
		instance.Type = match.name
		instance.values = respell(instance.stack.properties(), match.roots)
		matched = append(matched, instance)
	}
	return matched, unmatched
}

// properties has both sides in one object, as Terraform stores them, without the bridge's own keys.
func (r *stackResource) properties() map[string]any {
	all := map[string]any{}
	maps.Copy(all, members(r.inputs))
	for key, value := range members(r.outputs) {
		if isSet(value) || all[key] == nil {
			all[key] = value
		}
	}
	maps.DeleteFunc(all, func(key string, _ any) bool { return strings.HasPrefix(key, "__") })
	return all
}

// terraformType is a type of resource. Its provider and its noun are the two parts of its name, as bare keys.
type terraformType struct {
	name, provider, noun string
	// roots has its tree in each release.
	roots      []*schema.Node
	attributes attributes
}

func terraformTypes(releases []*schema.Set) map[string]*terraformType {
	types := map[string]*terraformType{}
	for _, release := range releases {
		for id, c := range release.Contracts {
			if id.Sort != schema.ResourceSort {
				continue
			}
			if types[id.Subject] == nil {
				provider, noun, _ := strings.Cut(id.Subject, "_")
				types[id.Subject] = &terraformType{
					name: id.Subject, provider: schema.BareKey(provider), noun: schema.BareKey(noun),
				}
			}
			types[id.Subject].roots = append(types[id.Subject].roots, c.Root)
		}
	}
	for _, t := range types {
		t.attributes = attributesOf(t.roots)
	}
	return types
}

// token is a Pulumi type, with each part a bare key. The module "index" is left empty.
type token struct {
	pack, module, name string
	// looksBridged is set if the module is followed by a file's name, as it is in every type that the bridge makes.
	looksBridged bool
}

func parseToken(text string) token {
	pack, rest, _ := strings.Cut(text, ":")
	path, name, _ := strings.Cut(rest, ":")
	module, file, _ := strings.Cut(path, "/")
	if module == "index" {
		module = ""
	}
	looksBridged := strings.EqualFold(file, name)
	return token{
		pack: schema.BareKey(pack), module: schema.BareKey(module), name: schema.BareKey(name), looksBridged: looksBridged,
	}
}

// resemblance is how alike a token and the name of a type are.
type resemblance uint8

const (
	unlike resemblance = iota
	// samePart is aws:rds/instance:Instance and aws_db_instance, or aws:lb/loadBalancer:LoadBalancer and aws_lb.
	samePart
	// sameNoun is aws:ec2/instance:Instance and aws_instance.
	sameNoun
	// conventional is aws:ssm/parameter:Parameter and aws_ssm_parameter.
	conventional
)

// revision ends the name of a type that a package has mapped a second time, as in BucketV2.
var revision = lazy.Regexp(`v\d+$`)

func (k token) resemblanceTo(t *terraformType) resemblance {
	switch {
	case t.noun == k.module+k.name, t.provider+t.noun == k.module+k.name:
		return conventional
	case t.noun == k.name:
		return sameNoun
	case strings.HasSuffix(t.noun, k.name), t.noun == k.module:
		return samePart
	}
	return unlike
}

// candidate is a type, with how many of the stored properties it has.
type candidate struct {
	*terraformType
	resemblance resemblance
	fits        int
}

// isCredible holds the evidence against what the names leave open.
func (c candidate) isCredible(k token, properties int) bool {
	const fewToTell = 2
	const enoughAlone = 8
	fitsMost := c.fits*5 >= properties*4 // a package renames a few
	isOwnPackage := k.pack == c.provider
	switch {
	case c.resemblance == conventional && isOwnPackage:
		return c.fits*2 >= properties
	case !isOwnPackage && !k.looksBridged:
		return false
	case c.resemblance == conventional && k.module != "":
		return fitsMost && c.fits > 0
	case c.resemblance != unlike && isOwnPackage:
		return fitsMost && c.fits >= fewToTell
	}
	return c.fits*10 >= properties*9 && c.fits >= enoughAlone
}

// compare puts the likelier first: the conventional name, then the better fit, then the closer name.
func (c candidate) compare(other candidate) int {
	if c.resemblance == conventional || other.resemblance == conventional {
		return cmp.Or(cmp.Compare(other.resemblance, c.resemblance), other.fits-c.fits)
	}
	return cmp.Or(other.fits-c.fits, cmp.Compare(other.resemblance, c.resemblance))
}

// bestType is nil if no type is credible, or if two are equally so.
func bestType(k token, properties map[string]any, types map[string]*terraformType) *terraformType {
	var keys []string
	for key := range properties {
		if key != "id" { // every type has one
			keys = append(keys, schema.BareKey(key))
		}
	}
	unrevised := k
	unrevised.name = revision().ReplaceAllString(k.name, "")
	var credible []candidate
	for _, t := range types {
		c := candidate{terraformType: t, resemblance: k.resemblanceTo(t), fits: t.attributes.count(keys)}
		if c.resemblance == unlike {
			c.resemblance = min(unrevised.resemblanceTo(t), sameNoun)
		}
		if c.isCredible(k, len(keys)) {
			credible = append(credible, c)
		}
	}
	slices.SortFunc(credible, candidate.compare)
	if len(credible) == 0 || len(credible) > 1 && credible[0].compare(credible[1]) == 0 {
		return nil
	}
	return credible[0].terraformType
}
