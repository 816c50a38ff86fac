//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"refplat.org/bootstrap/internal/report"
)

// TestPurgeGuards tries the last two things between an orphan and its end:
// Object Lock, and the typed name.
func TestPurgeGuards(t *testing.T) {
	w := newWorld(t)
	w.configure(unreachableConfig)
	must(t, w.AWS.AddProfile("default", clusterAccount))
	s := w.seeder()
	client := s3.NewFromConfig(s.cfg)
	const held, compliant, small = "acme-shop-held-00000001", "acme-shop-compliant-00000002", "acme-shop-small-00000003"
	for _, name := range []string{held, compliant, small} {
		s.bucket(name, name != small, map[string]string{"project": "shop", "crossplane-providerconfig": "shop"})
	}
	w.writeStatus(func(*report.Live) {}) // After the buckets: purge keeps what is newer than the file.
	put := func(bucket string, object s3.PutObjectInput) *string {
		object.Bucket, object.Body, object.ChecksumAlgorithm = &bucket, strings.NewReader("data"), "SHA256"
		out, err := client.PutObject(t.Context(), &object)
		must(t, err)
		return out.VersionId
	}
	purge := func(status int, name string) *process {
		return w.bootstrap(status, "purge", name, "--confirm", name, "--status", "main.json", "--bypass-governance")
	}
	writesNothing := func(run func()) {
		t.Helper()
		w.AWS.ResetCalls()
		run()
		w.wroteNothing("a refused purge")
	}

	t.Log("no flag overrides compliance mode")
	put(compliant, s3.PutObjectInput{Key: new("dump"), ObjectLockMode: "COMPLIANCE", ObjectLockRetainUntilDate: new(time.Now().Add(time.Hour))})
	writesNothing(func() { purge(1, compliant).says(`"dump" is locked in compliance mode`) })

	t.Log("a legal hold on an old version, beyond the first page, keeps every version")
	const page = 1000
	for i := range page {
		put(held, s3.PutObjectInput{Key: new(fmt.Sprint("dumps/", i))})
	}
	evidence := new("evidence")
	version := put(held, s3.PutObjectInput{Key: evidence, ObjectLockLegalHoldStatus: "ON"})
	put(held, s3.PutObjectInput{Key: evidence})
	writesNothing(func() { purge(1, held).says(`"evidence" is under a legal hold`) })

	t.Log("once it is lifted, all pages go")
	s.ok(client.PutObjectLegalHold(t.Context(), &s3.PutObjectLegalHoldInput{
		Bucket: new(held), Key: evidence, VersionId: version, LegalHold: &types.ObjectLockLegalHold{Status: "OFF"},
	}))
	s.removes(func() { purge(0, held).says(fmt.Sprint(page+2, " object versions")) }, held)

	t.Log("in a terminal, only the owner's name is a yes")
	s.fill(small)
	typing := func(status int, keys string) {
		t.Helper()
		session := w.inTerminal(filepath.Join(shared, "bootstrap"), "purge", small, "--status", "main.json")
		session.Await(fmt.Sprintf("Type %q:", small))
		session.Type(keys)
		session.Wait(status)
	}
	const interrupt, endOfInput = "\x03", "\x04"
	for _, keys := range []string{"yes\n", "\n", strings.ToUpper(small) + "\n", compliant + "\n", small + interrupt, endOfInput} {
		writesNothing(func() { typing(1, keys) })
	}
	s.removes(func() { typing(0, small+"\n") }, small)
}
