// Command sandbox starts the accounts and clusters that a platform.yaml describes,
// on loopback, and runs a command among them or waits until it is interrupted.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"refplat.org/bootstrap/test/sandbox"
)

const parts = `sandbox: real:      Terraform, OpenTofu and their providers; the Kubernetes API server, etcd
                    and controller manager; Crossplane, its chart and the templating function
sandbox: stand-ins: AWS (moto, with our own evaluator for IAM), Google Cloud, Azure,
                    the internet, the kubelet, and Crossplane's providers
`

func main() {
	config := flag.String("f", "", "start the accounts and clusters of this platform.yaml `file`")
	keep := flag.Bool("keep", false, "keep the logs afterwards")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: sandbox [-f platform.yaml] [-keep] [-- COMMAND [ARG...]]")
		flag.PrintDefaults()
	}
	flag.Parse()

	status, err := run(*config, *keep, flag.Args())
	if err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		status = 1
	}
	os.Exit(status)
}

func run(config string, keep bool, command []string) (int, error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	dir, err := os.MkdirTemp("", "bootstrap-sandbox-")
	if err != nil {
		return 0, err
	}
	if !keep {
		defer func() { _ = os.RemoveAll(dir) }()
	}
	sb, err := sandbox.Start(ctx, dir)
	if err != nil {
		return 0, err
	}
	defer sb.Close()

	fmt.Fprint(os.Stderr, parts)
	if !sb.Web.RealSchemas() {
		fmt.Fprintln(os.Stderr, "sandbox: the providers' kinds are schemaless; set PROVIDER_CRDS for the real schemas")
	}
	if config != "" {
		if err := sb.Provision(ctx, config); err != nil {
			return 0, err
		}
	}
	fmt.Fprintln(os.Stderr, "sandbox: ready; logs are in", dir)

	if len(command) > 0 {
		return execute(sb.Env(), command)
	}
	printExports(sb.Env())
	fmt.Fprintln(os.Stderr, "sandbox: paste those lines into another shell; interrupt to stop")
	<-ctx.Done()
	return 0, nil
}

func printExports(env []string) {
	// In the user's shell, these would outrank the sandbox's settings.
	fmt.Println(`unset $(env | sed -nE 's/^((AWS|TF|HELM)_[A-Z0-9_]*|(http|https|no)_proxy)=.*/\1/p') ALL_PROXY`)
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		fmt.Printf("export %s='%s'\n", name, strings.ReplaceAll(value, "'", `'\''`))
	}
}

// execute returns the command's exit status, as a shell would give it.
func execute(env, command []string) (int, error) {
	// env(1) looks the command up in the sandbox's PATH, where exec would use ours.
	cmd := exec.Command("env", command...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = env, os.Stdin, os.Stdout, os.Stderr
	for _, name := range []string{"TERM", "NO_COLOR", "LANG", "TMPDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}

	// Ctrl-C reaches the command from the terminal, and a second copy would cut short its clean-up.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Signal(syscall.SIGTERM) })()

	err := cmd.Wait()
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return 0, err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return exit.ExitCode(), nil
}
