package sandbox

import (
	"fmt"
	"net/http"
	"strings"
)

type eksCluster struct{ account, region, name string }

// AddEKSCluster makes DescribeCluster report an active cluster with this issuer.
// It publishes no issuer and starts no cluster.
func (a *AWS) AddEKSCluster(account, region, name, issuer string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.eksIssuers[eksCluster{account, region, name}] = issuer
}

func eksAction(r *http.Request) (action, resource string) {
	name, ok := strings.CutPrefix(r.URL.Path, "/clusters/")
	if ok && r.Method == http.MethodGet && !strings.Contains(name, "/") {
		return "DescribeCluster", name
	}
	return podIdentityAction(r)
}

func (a *AWS) describeCluster(req request) reply {
	a.mu.Lock()
	issuer, ok := a.eksIssuers[eksCluster{req.Account, req.Region, req.Resource}]
	a.mu.Unlock()
	if !ok {
		return req.refuse(Fault{
			Status: http.StatusNotFound, Code: "ResourceNotFoundException",
			Message: "No cluster found for name: " + req.Resource + ".",
		})
	}
	return jsonReply(http.StatusOK, object{"cluster": object{
		"name":     req.Resource,
		"arn":      fmt.Sprintf("arn:aws:eks:%s:%s:cluster/%s", req.Region, req.Account, req.Resource),
		"status":   "ACTIVE",
		"identity": object{"oidc": object{"issuer": issuer}},
	}})
}
