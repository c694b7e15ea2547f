package estate

// TypeCount is how many resource and data source types the provider has. A session must have started.
func (p *Program) TypeCount() int {
	return len(p.declared.ResourceSchemas) + len(p.declared.DataSourceSchemas)
}

// TypeCount is how many types had a read that the API answered.
func (r *Recording) TypeCount() int {
	types := map[string]bool{}
	for _, read := range r.Reads {
		if read.Unchecked() == nil && len(read.Exchanges) > read.Setup {
			types[read.Label()] = true
		}
	}
	return len(types)
}
