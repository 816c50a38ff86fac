package sandbox

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"strings"
)

const auditLog = "audit.log"

// Reviews are POSTs that only ask a question.
const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- level: None
  resources: [{group: authentication.k8s.io}, {group: authorization.k8s.io}]
- level: Metadata
  users: [` + AdminUser + `]
  verbs: [create, update, patch, delete, deletecollection]
`

// Write is one request to change a cluster, whether or not it changed anything.
type Write struct {
	Verb      string
	Resource  string // Such as "deployments.apps".
	Namespace string
	Name      string
	Status    int
}

// String returns a form such as "create secrets default/name".
func (w Write) String() string {
	return w.Verb + " " + w.Resource + " " + path.Join(w.Namespace, w.Name)
}

// Writes returns what the kubeconfig's user has sent so far, without dry runs.
func (c *Cluster) Writes() ([]Write, error) {
	log, err := os.ReadFile(c.path(auditLog))
	if err != nil {
		return nil, err
	}
	var writes []Write
	for line := range bytes.Lines(log) {
		if !bytes.HasSuffix(line, []byte("\n")) {
			break // Still being written.
		}
		var event struct {
			Verb, RequestURI string
			ObjectRef        struct{ Resource, APIGroup, Namespace, Name string }
			ResponseStatus   struct{ Code int }
		}
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("read %s: %w", c.path(auditLog), err)
		}
		if ref := event.ObjectRef; !strings.Contains(event.RequestURI, "dryRun=") {
			writes = append(writes, Write{
				Verb: event.Verb, Resource: strings.TrimSuffix(ref.Resource+"."+ref.APIGroup, "."),
				Namespace: ref.Namespace, Name: ref.Name, Status: event.ResponseStatus.Code,
			})
		}
	}
	return writes, nil
}
