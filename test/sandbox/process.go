package sandbox

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"
)

// process is a child whose output goes to a log file.
type process struct {
	cmd  *exec.Cmd
	log  string
	done chan struct{}
	err  error // Set before done is closed.
}

func startProcess(cmd *exec.Cmd, logPath string) (*process, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, childAttributes()
	// These programs live for minutes, and spend much of that collecting garbage.
	cmd.Env = append(cmd.Environ(), "GOGC=400")

	p := &process{cmd: cmd, log: logPath, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends the death signal when the starting thread ends, so keep that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			p.err = cmd.Wait()
			close(p.done)
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start %s (has tools/setup run?): %w", filepath.Base(cmd.Path), err)
	}
	return p, nil
}

// stop kills outright: no child holds anything worth a graceful exit.
func (p *process) stop() {
	_ = p.cmd.Process.Kill()
	<-p.done
}

// wait returns when the child has exited, and stops it if ctx ends first.
func (p *process) wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		p.stop()
		return ctx.Err()
	case <-p.done:
		if p.err != nil {
			return p.failure()
		}
		return nil
	}
}

// failure describes a child that has exited, with the end of its log.
func (p *process) failure() error {
	log, _ := os.ReadFile(p.log)
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	tail := strings.Join(lines[max(0, len(lines)-10):], "\n")
	return fmt.Errorf("%s exited (%v); %s ends:\n%s", filepath.Base(p.cmd.Path), p.cmd.ProcessState, p.log, tail)
}

// await returns once ready succeeds, or fails if the child exits first.
func (p *process) await(ctx context.Context, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	for {
		err := ready(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-p.done:
			return p.failure()
		case <-ctx.Done():
			return fmt.Errorf("wait for %s (see %s): %w: %w", filepath.Base(p.cmd.Path), p.log, ctx.Err(), err)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func listen() (*net.TCPListener, error) {
	return net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
}

// givenPorts keeps two children that are still starting from getting the same port.
var givenPorts sync.Map

// freePort returns a port for a child that can't inherit a socket. It lies below the
// range that systems give to outgoing connections, any of which could take it first.
func freePort() string {
	for {
		port := strconv.Itoa(20000 + rand.IntN(12000))
		if _, given := givenPorts.LoadOrStore(port, true); given {
			continue
		}
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			_ = listener.Close()
			return port
		}
	}
}

// listening returns a check that a child has opened its port.
func listening(port string) func(context.Context) error {
	return func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", "127.0.0.1:"+port)
		if err != nil {
			return err
		}
		return conn.Close()
	}
}

// serve runs handler on a free loopback port and returns its URL.
func serve(handler http.Handler) (*http.Server, string, error) {
	listener, err := listen()
	if err != nil {
		return nil, "", err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	return server, "http://" + listener.Addr().String(), nil
}

// writeFiles makes dir, with these files in it.
func writeFiles(dir string, files map[string][]byte) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
