package model

import "refplat.org/bootstrap/internal/config"

// Adoption is what Compositions know about watching rather than managing.
type Adoption struct {
	Standby bool `json:"standby"`
}

func (p *Platform) adoption(cluster string, _ Facts) Adoption {
	return Adoption{Standby: p.Config.Clusters[cluster].Standby}
}

func (p *Platform) checkAdoption(*config.Checker) {}
