package sandbox

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strings"
)

// moto has no Pod Identity, so this is a stand-in for EKS's documented API. It
// keeps associations and their tags, and gives no pod a role.

type association struct {
	ARN                string            `json:"associationArn"`
	ID                 string            `json:"associationId"`
	Cluster            string            `json:"clusterName"`
	Namespace          string            `json:"namespace"`
	ServiceAccount     string            `json:"serviceAccount"`
	RoleARN            string            `json:"roleArn"`
	DisableSessionTags bool              `json:"disableSessionTags"`
	Tags               map[string]string `json:"tags"`
}

var (
	associationPath  = regexp.MustCompile(`^/clusters/([^/]+)/pod-identity-associations(/[^/]+)?$`)
	associationVerbs = map[string]string{"GET": "Describe", "POST": "Update", "DELETE": "Delete"}
)

// podIdentityAction gives as the resource "CLUSTER", "CLUSTER/ID" or, for tags, the ARN.
func podIdentityAction(r *http.Request) (action, resource string) {
	if arn, ok := strings.CutPrefix(r.URL.Path, "/tags/"); ok && tagActions[r.Method] != "" {
		return tagActions[r.Method], arn
	}
	switch m := associationPath.FindStringSubmatch(r.URL.Path); {
	case m != nil && m[2] == "" && r.Method == http.MethodPost:
		return "CreatePodIdentityAssociation", m[1]
	case m != nil && m[2] != "" && associationVerbs[r.Method] != "":
		return associationVerbs[r.Method] + "PodIdentityAssociation", m[1] + m[2]
	}
	return r.Method + " " + r.URL.Path, ""
}

func (a *AWS) podIdentity(req request) reply {
	a.mu.Lock()
	defer a.mu.Unlock()
	arn := req.Resource
	if !strings.HasPrefix(arn, "arn:") {
		arn = fmt.Sprintf("arn:aws:eks:%s:%s:podidentityassociation/%s", req.Region, req.Account, req.Resource)
	}
	held, found := a.associations[arn]
	if req.Action == "CreatePodIdentityAssociation" {
		_, found = a.eksIssuers[eksCluster{req.Account, req.Region, req.Resource}]
		arn += "/a-" + strings.ToLower(rand.Text()[:17])
		held = association{ARN: arn, ID: path.Base(arn), Cluster: req.Resource, Tags: map[string]string{}}
	}
	if !found {
		return req.refuse(Fault{Status: http.StatusNotFound, Code: "ResourceNotFoundException", Message: "Not found: " + req.http.URL.Path})
	}
	// A request names only what changes, and its tags add to those held.
	if len(req.body) > 0 {
		if err := json.Unmarshal(req.body, &held); err != nil {
			return req.refuse(Fault{Code: "InvalidRequestException", Message: err.Error()})
		}
	}
	for _, key := range req.http.URL.Query()["tagKeys"] {
		delete(held.Tags, key)
	}
	a.associations[arn] = held
	switch req.Action {
	case "DeletePodIdentityAssociation":
		delete(a.associations, arn)
	case "ListTagsForResource":
		return jsonReply(http.StatusOK, object{"tags": held.Tags})
	case "TagResource", "UntagResource":
		return jsonReply(http.StatusOK, object{})
	}
	return jsonReply(http.StatusOK, object{"association": held})
}
