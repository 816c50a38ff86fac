package run

import (
	"context"
	"strings"

	"refplat.org/bootstrap/internal/anchors"
	"refplat.org/bootstrap/internal/anchors/tf"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/report"
)

// StartTerraform finds Terraform and its AWS provider, and downloads into the user's cache what is missing.
// It does so once in a run.
func (r *Runner) StartTerraform(ctx context.Context) (*tf.Engine, error) {
	return r.terraform.Get(config.CloudAWS, func() (*tf.Engine, error) { return r.startTerraform(ctx, "AWS", anchors.Requirements) })
}

// StartTerraformFor is StartTerraform with the provider that a target needs, and no other.
func (r *Runner) StartTerraformFor(ctx context.Context, t report.Target) (*tf.Engine, error) {
	place := PlaceOf(t)
	if otherClouds[place.Cloud] == nil {
		return r.StartTerraform(ctx)
	}
	return r.terraform.Get(place.Cloud, func() (*tf.Engine, error) {
		target, _ := r.CloudTarget(place, model.Facts{})
		return r.startTerraform(ctx, place.Cloud, target.Root().Requirements)
	})
}

func (r *Runner) startTerraform(ctx context.Context, cloud string, pins func() ([]byte, error)) (*tf.Engine, error) {
	task := r.Progress.Start("terraform")
	defer task.End("")
	task.Stepf("finding the binary and its provider")
	requirements, err := pins()
	if err != nil {
		return nil, err
	}
	ctx, cancel := r.Limited(ctx)
	defer cancel()
	settings := r.Config.Terraform
	options := tf.Options{Binary: settings.Binary, Version: settings.Version, PluginDir: r.Config.Path(settings.PluginDir), Cloud: cloud}
	if strings.ContainsAny(options.Binary, `/\`) { // A bare name is looked for on the PATH.
		options.Binary = r.Config.Path(options.Binary)
	}
	return tf.Start(ctx, options, requirements)
}
