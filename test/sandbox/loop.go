package sandbox

import (
	"context"
	"encoding/json"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

// retryDelay is how long a stand-in waits after a failure.
const retryDelay = time.Second

// background runs f until the returned function is called, which waits for it to end.
func background(ctx context.Context, f func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		f(ctx)
	}()
	return func() {
		cancel()
		<-done
	}
}

// repeat calls step until ctx ends. After a failure it waits, and logs it unless it is the same again.
func (c *Cluster) repeat(ctx context.Context, name string, step func() error) {
	var last string
	for ctx.Err() == nil {
		err := step()
		if err == nil || ctx.Err() != nil {
			last = ""
			continue
		}
		if err.Error() != last {
			last = err.Error()
			c.log.Printf("%s: %v", name, err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(retryDelay):
		}
	}
}

// follow passes all objects of a resource to sync whenever one changes, and at the
// latest after the time that sync returns. Unlike an informer's, its view is never
// stale, and the resource need not exist yet.
func follow[T any](ctx context.Context, c *Cluster, client dynamic.Interface, resource schema.GroupVersionResource, sync func([]T) (time.Duration, error)) {
	c.repeat(ctx, resource.GroupResource().String(), func() error {
		list, err := client.Resource(resource).List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		items := make([]T, len(list.Items))
		for i, item := range list.Items {
			if err := json.Unmarshal(mustJSON(item.Object), &items[i]); err != nil {
				return err
			}
		}
		wait, err := sync(items)
		if err != nil {
			return err
		}

		watch, err := client.Resource(resource).Watch(ctx, metav1.ListOptions{ResourceVersion: list.GetResourceVersion()})
		if err != nil {
			return err
		}
		defer watch.Stop()
		select {
		case <-watch.ResultChan():
		case <-time.After(wait):
		case <-ctx.Done():
		}
		return nil
	})
}
